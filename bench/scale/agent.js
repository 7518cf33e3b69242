/** What an agent's model waits for, in the real tool registry. */
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { createRegistry } from '../../__test__/support/registry.js'
import { FIRST_TOOL, mcpWith, time } from './support.js'

async function call(agent, name, args, expected = 'ten bytes') {
  const { text } = await agent.call(name, args)
  assert.ok(text.includes(expected), text.slice(-300))
}

/** Gives `measure` a registry with one agent, and the time until that agent's first request was ready. */
async function inRegistry(mcp, measure) {
  let host, agent
  const firstRequest = await time(async () => {
    host = await createRegistry({ mcp })
    agent = await host.createAgent()
  })
  const figures = await measure({ host, agent, firstRequest })
  await host.close()
  return figures
}

const restart = host => host.unload().then(() => time(() => host.load().then(() => host.createAgent())))
const search = (agent, query) => call(agent, 'mcp_search_tools', { query }, '"signature"')
const describe = agent => call(agent, 'mcp_describe_tool', { name: FIRST_TOOL }, '"inputSchema"')
const nested = depth => (depth > 1 ? { bytes: 10, child: nested(depth - 1) } : {})

export const AGENT = [
  ['servers of ten tools', 30, count =>
    inRegistry(mcpWith(count), async ({ host, agent, firstRequest }) => ({
      'first request, nothing cached': firstRequest,
      'first request, cached': await restart(host),
      'later request': await time(() => agent.request(), 50),
      'first search': await time(() => search(agent, 'create an issue')),
      'later search': await time(round => search(agent, `share photo c${round}`), 50),
      describe: await time(() => describe(agent), 50),
      'brokered call': await time(() => call(agent, 'mcp_execute_tool', { name: FIRST_TOOL }), 200),
      'mcp_auth status': await time(() => call(agent, 'mcp_auth', { action: 'status' }, 's0'), 20),
    }))],
  ['tools of one server, direct', 300, tools =>
    inRegistry(mcpWith(1, { tools, onDemand: 'off' }), async ({ host, agent, firstRequest }) => ({
      call: await time(() => call(agent, FIRST_TOOL), 200),
      'first request, nothing cached': firstRequest,
      'first request, cached': await restart(host),
    }))],
  ['levels of schema, 100 tools', 4, depth =>
    inRegistry(mcpWith(1, { tools: 100, depth, onDemand: 'on' }), async ({ agent, firstRequest }) => ({
      'first request, nothing cached': firstRequest,
      'brokered call': await time(() =>
        call(agent, 'mcp_execute_tool', { name: FIRST_TOOL, arguments: nested(depth) }), 200),
    }))],
  ['MB of arguments', 1, megabytes => {
    const id = 'ten bytes\n'.repeat(megabytes * 1e5)
    return inRegistry(mcpWith(1), async ({ agent }) => ({ call: await time(() => call(agent, FIRST_TOOL, { id }), 7) }))
  }],
  ['workspaces, each with an agent', 20, count =>
    inRegistry(mcpWith(5), async ({ host, agent }) => {
      const open = index => host.createAgent({ cwd: join(host.root, `project-${index}`) })
      return {
        "a new agent's first request": await time(open, count),
        call: await time(() => call(agent, FIRST_TOOL), 200),
      }
    })],
  ['disabled entries in mcp.json', 300, count =>
    inRegistry(mcpWith(count, { enabled: false }), async ({ host }) => ({ 'first request': await restart(host) }))],
]
