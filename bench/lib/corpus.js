/**
 * A folder of real tool definitions and labelled queries, given as the first argument or in `MCP_BENCH_DATA`.
 *
 * | File | One line |
 * |---|---|
 * | `catalog.jsonl` | `{"server": "name", "tools": [MCP tool objects]}` |
 * | `queries*.jsonl` | `{"query", "relevant": [{"server", "tool"}], "source", "lang"}`; any one label is a hit |
 */
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { scriptedServer } from '../../__test__/fixtures/scripted/index.js'
import { createHub } from '../../__test__/support/hub.js'

const folder = process.argv[2] ?? process.env.MCP_BENCH_DATA
if (!folder) {
  console.error('No data folder. Set MCP_BENCH_DATA to a folder laid out as bench/lib/corpus.js describes.')
  process.exit(2)
}

const readLines = file => readFileSync(join(folder, file), 'utf8').trim().split('\n').map(line => JSON.parse(line))

export const catalog = readLines('catalog.jsonl')

/** Each file's name with its queries. */
export const querySets = () =>
  readdirSync(folder).filter(file => /^queries.*\.jsonl$/.test(file)).map(file => [file, readLines(file)])

/** A server's name as mcp.json allows it. */
export const entryName = server => server.slice(0, 32)

/** Runs `work` with a hub that has listed the whole catalog from servers on loopback. */
export async function withCatalog(work) {
  const cleanups = []
  const scope = { after: cleanup => cleanups.unshift(cleanup) }
  try {
    const servers = {}
    for (const { server, tools } of catalog) {
      const { entry } = await scriptedServer(scope, { transport: 'http', on: { 'tools/list': () => ({ tools }) } })
      servers[entryName(server)] = entry
    }
    const hub = createHub(scope, { servers })
    await hub.settle()
    await work(hub)
  } finally {
    for (const cleanup of cleanups) await cleanup()
  }
}
