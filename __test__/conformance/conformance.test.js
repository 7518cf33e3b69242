/** The official conformance suite, run against the hub through driver.js. */
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { readFileSync, readdirSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { test } from 'node:test'
import { scratchFolder } from '../support/hub.js'

const SUITE = '../node_modules/@modelcontextprotocol/conformance/dist/index.js'

/** Runs the suite, and gives each scenario's checks and the driver's complaints. */
async function runSuite(...selection) {
  const output = scratchFolder()
  const args = [SUITE, 'client', '--command', 'node driver.js', '--timeout', '180000', '-o', output, ...selection]
  // The exit code is not enough: it is 0 for a scenario in which nothing was checked.
  await new Promise(resolve => {
    execFile(process.execPath, args, { cwd: new URL('.', import.meta.url), maxBuffer: Infinity }, resolve)
  })
  const files = readdirSync(output, { recursive: true }).filter(file => basename(file) === 'checks.json')
  return files.map(file => ({
    name: dirname(file).replace(/-\d{4}-\d\d-\d\dT.*$/, ''),
    checks: JSON.parse(readFileSync(join(output, file), 'utf8')),
    stderr: readFileSync(join(output, dirname(file), 'stderr.txt'), 'utf8'),
  }))
}

function assertPassed({ checks, stderr }) {
  const objections = checks.filter(({ status }) => status === 'FAILURE' || status === 'WARNING')
  assert.equal(
    objections.length,
    0,
    `${objections.map(check => `${check.id}: ${check.errorMessage}\n`).join('')}${stderr}`,
  )
  assert.ok(
    checks.some(({ status }) => status === 'SUCCESS'),
    `No check passed.\n${stderr}`,
  )
}

for (const [selection, atLeast] of [
  [['--suite', 'all'], 48],
  [['--requirements', '2026-07-28'], 32],
  [['--requirements', '2025-11-25'], 18],
]) {
  test(`conformance ${selection.join(' ')}`, async t => {
    const scenarios = await runSuite(...selection)
    assert.ok(scenarios.length >= atLeast, `Only ${scenarios.length} scenarios ran.`)
    for (const scenario of scenarios) await t.test(scenario.name, () => assertPassed(scenario))
  })
}
