/** What ten unused local servers add to the real dsh, and what loading the plugin costs by itself. */
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { createDsh } from '../__test__/support/dsh.js'
import { descendants } from '../__test__/support/processes.js'
import { MEGABYTE, medians, printMachine, printTable } from './lib/report.js'

const ROUNDS = 11
const path = relative => fileURLToPath(new URL(relative, import.meta.url))
const entry = {
  command: process.execPath,
  args: [path('../__test__/node_modules/@modelcontextprotocol/server-everything/dist/index.js')],
}
const names = Array.from({ length: 10 }, (_, index) => `everything${index}`)
const withoutPlugin = { id: 'mcp-native', disabled: true }
const builtInRow = name =>
  ({ id: name, name: '@deepseek-ai/dsh-mcp-client', config: { ...entry, transport: 'stdio', serverName: name } })

const SETUPS = {
  'dsh alone': { patch: [withoutPlugin] },
  'built-in client': { patch: [withoutPlugin, { insert: names.map(builtInRow) }] },
  'dsh-mcp-native': { mcp: { mcpServers: Object.fromEntries(names.map(name => [name, entry])) } },
}

/** From launch to the first model request that carries tools, and the whole process tree at that moment. */
async function firstRequest(dsh) {
  let sample
  const startedAt = performance.now()
  dsh.model.beforeReply = ({ tools }) => {
    if (sample || !tools?.length) return
    const ms = performance.now() - startedAt
    const processes = descendants()
    const definitions = JSON.stringify(tools)
    const bytes = processes.reduce((sum, { residentBytes }) => sum + residentBytes, 0)
    sample = { ms, bytes, processes: processes.length, definitionBytes: definitions.length, definitions }
  }
  assert.equal((await dsh.headless('Hello')).code, 0)
  return sample
}

const sides = []
for (const [name, setup] of Object.entries(SETUPS)) {
  const dsh = await createDsh(setup)
  // The second start is the usual one: the first fills the catalog cache.
  await firstRequest(dsh)
  const { definitions } = await firstRequest(dsh)
  const offersAll = names.every(server => definitions.includes(server))
  assert.equal(offersAll, name !== 'dsh alone', `${name} offers the wrong servers`)
  sides.push({ name, dsh, samples: [] })
}
for (let round = 0; round < ROUNDS; round++) {
  for (const { dsh, samples } of round % 2 ? sides.toReversed() : sides) samples.push(await firstRequest(dsh))
}
await Promise.all(sides.map(({ dsh }) => dsh.close()))

printMachine()
const alone = medians(sides[0].samples)
printTable(
  `Ten server-everything entries in the headless dsh, at its first model request. Medians of ${ROUNDS} starts.`,
  ['Set-up', 'Start, ms', 'Added, ms', 'Memory, MB', 'Added, MB', 'Processes', 'Added definitions, KB'],
  sides.map(({ name, samples }) => {
    const { ms, bytes, processes, definitionBytes } = medians(samples)
    const added = (definitionBytes - alone.definitionBytes) / 1000
    return [name, ms, ms - alone.ms, bytes / MEGABYTE, (bytes - alone.bytes) / MEGABYTE, processes, added]
  }),
)

const loadOnce = () => JSON.parse(execFileSync(process.execPath, ['--expose-gc', path('start/load.js')]))
const load = medians(Array.from({ length: ROUNDS }, loadOnce))
printTable(
  `Loading the plugin into the bare registry, with no servers. Medians of ${ROUNDS} processes.`,
  ['Import, ms', 'Apply, ms', 'Memory, MB'],
  [[load.importMs, load.applyMs, load.bytes / MEGABYTE]],
)
