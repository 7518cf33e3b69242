/** The built-in client, ours and the floor, in turns. An argument keeps the workloads that hold it. */
import assert from 'node:assert/strict'
import { MEGABYTE, figure, medians, printMachine, printTable } from '../lib/report.js'
import { startServers } from './servers.js'
import { WORKLOADS } from './workloads.js'

const ROUNDS = 5
const SIDES = ['built-in', 'native', 'floor']

/** `sample(side, workload, entry)` gives the figures of one new process. */
export async function compare(sample) {
  const { entries, stop } = await startServers()
  const rows = []
  for (const workload of Object.keys(WORKLOADS).filter(name => name.includes(process.argv[2] ?? ''))) {
    const entry = entries[WORKLOADS[workload].server]
    const samples = Object.fromEntries(SIDES.map(side => [side, []]))
    for (let round = 0; round < ROUNDS; round++) {
      for (const side of round % 2 ? SIDES.toReversed() : SIDES) samples[side].push(await sample(side, workload, entry))
      assert.equal(samples.native[round].data, samples['built-in'][round].data, `${workload}: the data differ`)
    }
    rows.push(rowOf(workload, SIDES.map(side => medians(samples[side]))))
  }
  stop()

  printMachine()
  printTable(
    `Built-in / ours, medians of ${ROUNDS} processes each. Both delivered the same data.`,
    ['Work', 'Wall, ms a call', 'Speed-up', 'Floor, ms', 'CPU, ms a call', 'Peak memory, MB', 'Longest stall, ms'],
    rows,
  )
}

function rowOf(workload, [theirs, ours, floor]) {
  const both = read => `${figure(read(theirs))} / ${figure(read(ours))}`
  return [
    workload,
    both(side => side.wallMs),
    `${(theirs.wallMs / ours.wallMs).toFixed(1)}x`,
    floor.wallMs,
    both(side => side.cpuMs),
    both(side => side.peakBytes / MEGABYTE),
    both(side => side.stallMs),
  ]
}
