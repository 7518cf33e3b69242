/** Each interface at a large size and at ten times that. A ratio far above 10 is a cost that outgrows its job. */
import assert from 'node:assert/strict'
import { execFileSync, fork } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { createDsh } from '../__test__/support/dsh.js'
import { until } from '../__test__/support/hub.js'
import { createRegistry } from '../__test__/support/registry.js'
import { median, printMachine, printTable } from './lib/report.js'

const CLI = fileURLToPath(new URL('../lib/cli.js', import.meta.url))
const FIRST_TOOL = 'mcp__s0__create_issue_0'

const server = fork(new URL('scale/server.js', import.meta.url))
const [origin] = await once(server, 'message')

function servers(count, { tools = 10, depth = 2, ...fields } = {}) {
  const entry = index => [`s${index}`, { url: `${origin}/${tools}/${depth}/${index}`, ...fields }]
  return Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)))
}

async function time(work, repeats = 1) {
  const samples = []
  for (let count = 0; count < repeats; count++) {
    const startedAt = performance.now()
    await work(count)
    samples.push(performance.now() - startedAt)
  }
  return median(samples)
}

async function call(agent, name, args = {}, extra = {}) {
  const { text } = await agent.call(name, args, extra)
  const whole = args.bytes ? `a result of ${args.bytes} bytes` : 'ten bytes'
  assert.ok(text.includes(name === 'mcp_search_tools' ? '"signature"' : whole), text.slice(-300))
}

/** Gives `measure` a registry with one agent, and the time until that agent's first request was ready. */
async function inRegistry(options, measure) {
  let host, agent
  const firstRequest = await time(async () => {
    host = await createRegistry(options)
    agent = await host.createAgent()
  })
  const figures = await measure({ host, agent, firstRequest })
  await host.close()
  return figures
}

const restart = host => host.unload().then(() => time(() => host.load().then(() => host.createAgent())))

function cli(home, ...args) {
  const env = { HOME: home, DSH_HOME: home }
  return execFileSync(process.execPath, [CLI, ...args], { cwd: home, env, maxBuffer: Infinity })
}

const SUBJECTS = [
  ['servers of ten tools', 30, count => {
    const mcp = { undermind: false, mcpServers: servers(count) }
    return inRegistry({ mcp }, async ({ host, agent, firstRequest }) => ({
      'first request, nothing cached': firstRequest,
      'first request, cached': await restart(host),
      'first search': await time(() => call(agent, 'mcp_search_tools', { query: 'create an issue' })),
      'later search': await time(round => call(agent, 'mcp_search_tools', { query: `share photo c${round}` }), 50),
      'brokered call': await time(() => call(agent, 'mcp_execute_tool', { name: FIRST_TOOL }), 200),
      'CLI list': await time(() => cli(host.home, 'list', '--json'), 3),
      'CLI call': await time(() => cli(host.home, 'call', 's0', 'create_issue_0'), 3),
    }))
  }],
  ['servers of ten tools', 30, async count => {
    const dsh = await createDsh({ mcp: { mcpServers: servers(count) } })
    const api = `${(await dsh.web()).url}/mcp-manager/api/servers`
    const list = async () => (await (await fetch(api)).json()).servers
    const listed = async () => (await list().catch(() => undefined))?.every(view => view.toolCount === 10)
    await until(listed, 'every catalog', 120_000)
    const figures = { 'API list': await time(list, 20) }
    await dsh.close()
    return figures
  }],
  ['tools of one server, direct', 300, tools => {
    const mcp = { onDemand: 'off', mcpServers: servers(1, { tools }) }
    return inRegistry({ mcp }, async ({ host, agent, firstRequest }) => ({
      call: await time(() => call(agent, FIRST_TOOL), 200),
      'first request, nothing cached': firstRequest,
      'first request, cached': await restart(host),
    }))
  }],
  ['tools of one server, Code mode', 1000, tools =>
    inRegistry({ mcp: { mcpServers: servers(1, { tools }) } }, async ({ agent }) => ({
      'brokered call from a program': await time(() =>
        call(agent, 'mcp_execute_tool', { name: FIRST_TOOL }, { parent: Symbol('program') }), 200),
    }))],
  ['levels of schema, 100 tools', 4, depth =>
    inRegistry({ mcp: { mcpServers: servers(1, { tools: 100, depth }) } }, ({ firstRequest }) => ({
      'first request, nothing cached': firstRequest,
    }))],
  ['MB of result', 10, megabytes =>
    inRegistry({ mcp: { mcpServers: servers(1) } }, async ({ agent }) => ({
      call: await time(() => call(agent, FIRST_TOOL, { bytes: megabytes * 1e6 }), 3),
    }))],
  ['disabled entries in mcp.json', 300, count =>
    inRegistry({ mcp: { undermind: false, mcpServers: servers(count, { enabled: false }) } }, async ({ host }) => ({
      'first request': await restart(host),
      'CLI add': await time(round => cli(host.home, 'add', `added${round}`, `${origin}/1/1/added`), 3),
    }))],
]

const rows = []
for (const [unit, size, measure] of SUBJECTS) {
  const [usual, tenfold] = [await measure(size), await measure(size * 10)]
  for (const [work, ms] of Object.entries(usual)) {
    rows.push([`${size} ${unit}`, work, ms, tenfold[work], (tenfold[work] / ms).toFixed(1)])
  }
}
server.disconnect()
printMachine()
const header = ['Size', 'Work', 'At that size', 'At ten times', 'Ratio']
printTable('Times in ms; medians where the work can be repeated.', header, rows)
