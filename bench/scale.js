/**
 * Each interface at a large size and at ten times that. A ratio far above 10 is a cost that outgrows its job.
 * An argument keeps one interface: `agent`, `program`, `api` or `cli`.
 */
import { sampleOf, startServer } from './lib/child.js'
import { printMachine, printTable } from './lib/report.js'
import { INTERFACES } from './scale/interfaces.js'

const SUBJECT = new URL('scale/subject.js', import.meta.url)

const { url, stop } = await startServer(new URL('scale/server.js', import.meta.url))
process.env.SCALE_SERVER = url

const rows = []
for (const [name, subjects] of Object.entries(INTERFACES).filter(([one]) => one === (process.argv[2] ?? one))) {
  for (const [index, [unit, size]] of subjects.entries()) {
    const measure = at => sampleOf(SUBJECT, name, index, at)
    const [usual, tenfold] = [await measure(size), await measure(size * 10)]
    for (const [work, cost] of Object.entries(usual)) {
      rows.push([name, `${size} ${unit}`, work, cost, tenfold[work], (tenfold[work] / cost).toFixed(1)])
    }
  }
}
stop()
printMachine()
const header = ['Interface', 'Size', 'Work', 'At that size', 'At ten times', 'Ratio']
printTable('Times in ms; medians where the work can be repeated.', header, rows)
