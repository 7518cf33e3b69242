/** Large results of every form, for an agent's model, at two sizes. An argument keeps the cases that hold it. */
import { sampleOf } from './lib/child.js'
import { MEGABYTE, figure, medians, printMachine, printTable } from './lib/report.js'
import { CASES } from './results/shapes.js'

const ROUNDS = 3
const SIZES = [10 * MEGABYTE, 100 * MEGABYTE]
const SIDE = new URL('results/side.js', import.meta.url)

async function measure(name, bytes) {
  const samples = []
  while (samples.length < ROUNDS) samples.push(await sampleOf(SIDE, name, bytes))
  return medians(samples)
}

const rows = []
for (const name of Object.keys(CASES).filter(one => one.includes(process.argv[2] ?? ''))) {
  const [usual, tenfold] = [await measure(name, SIZES[0]), await measure(name, SIZES[1])]
  const both = read => `${figure(read(usual))} / ${figure(read(tenfold))}`
  rows.push([name, both(at => at.wallMs), both(at => at.addedBytes / MEGABYTE), both(at => at.stallMs)])
}

printMachine()
printTable(
  `At 10 MB / at 100 MB, medians of ${ROUNDS} processes each. What was saved or attached is what was sent.`,
  ['Result', 'Wall, ms a call', 'Added memory, MB', 'Longest stall, ms'],
  rows,
)
