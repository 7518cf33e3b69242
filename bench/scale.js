/**
 * Each interface at a large size and at ten times that. A ratio far above 10 is a cost that outgrows its job.
 * An argument keeps one interface: `agent`, `program`, `api` or `cli`.
 */
import { printMachine, printTable } from './lib/report.js'
import { AGENT } from './scale/agent.js'
import { API } from './scale/api.js'
import { CLI } from './scale/cli.js'
import { PROGRAM } from './scale/program.js'
import { stopServer } from './scale/support.js'

/** A subject is a unit, the usual size in that unit, and what to time at a size. */
const INTERFACES = { agent: AGENT, program: PROGRAM, api: API, cli: CLI }

const rows = []
for (const [name, subjects] of Object.entries(INTERFACES).filter(([one]) => one === (process.argv[2] ?? one))) {
  for (const [unit, size, measure] of subjects) {
    const [usual, tenfold] = [await measure(size), await measure(size * 10)]
    for (const [work, ms] of Object.entries(usual)) {
      rows.push([name, `${size} ${unit}`, work, ms, tenfold[work], (tenfold[work] / ms).toFixed(1)])
    }
  }
}
stopServer()
printMachine()
const header = ['Interface', 'Size', 'Work', 'At that size', 'At ten times', 'Ratio']
printTable('Times in ms; medians where the work can be repeated.', header, rows)
