/** Tool calls through `ctx.tools.execute`, beside the built-in client. An argument keeps the workloads that hold it. */
import assert from 'node:assert/strict'
import { startServers } from './calls/servers.js'
import { WORKLOADS } from './calls/workloads.js'
import { sampleOf } from './lib/child.js'
import { MEGABYTE, figure, medians, printMachine, printTable } from './lib/report.js'

const ROUNDS = 5
const SIDES = ['built-in', 'native', 'floor']
const SIDE = new URL('calls/side.js', import.meta.url)

const { entries, stop } = await startServers()
const rows = []
for (const workload of Object.keys(WORKLOADS).filter(name => name.includes(process.argv[2] ?? ''))) {
  const entry = JSON.stringify(entries[WORKLOADS[workload].server])
  const samples = Object.fromEntries(SIDES.map(side => [side, []]))
  for (let round = 0; round < ROUNDS; round++) {
    for (const side of round % 2 ? SIDES.toReversed() : SIDES) {
      samples[side].push(await sampleOf(SIDE, side, workload, entry))
    }
    assert.equal(samples.native[round].data, samples['built-in'][round].data, `${workload}: the data differ`)
  }
  const [theirs, ours, floor] = SIDES.map(side => medians(samples[side]))
  const both = read => `${figure(read(theirs))} / ${figure(read(ours))}`
  rows.push([
    workload,
    both(side => side.wallMs),
    `${(theirs.wallMs / ours.wallMs).toFixed(1)}x`,
    floor.wallMs,
    both(side => side.cpuMs),
    both(side => side.peakBytes / MEGABYTE),
    both(side => side.stallMs),
  ])
}
stop()

printMachine()
printTable(
  `Built-in / ours, medians of ${ROUNDS} processes each. Both delivered the same data.`,
  ['Work', 'Wall, ms a call', 'Speed-up', 'Floor, ms', 'CPU, ms a call', 'Peak memory, MB', 'Longest stall, ms'],
  rows,
)
