// What differs on dsh 0.1.5 to 0.2.3. Those cannot be installed beside the pinned host, so each test puts a small
// adapter over its real services.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { until } from '../support/hub.js'
import { puppet } from '../support/puppet.js'
import { importHost } from '../support/host.js'
import { createRegistry } from '../support/registry.js'

const { Service } = await importHost('cordis')
const { NamedEntries, ScopedLayers } = await importHost('dsh-scope')

async function open(t, options) {
  const host = await createRegistry(options)
  t.after(() => host.close())
  return host
}

/** 0.2.2: `execute` takes a batch, and a tool cannot call another. */
function batchedCalls({ ctx }) {
  Object.assign(ctx.tools, { selectExecutor: () => ({ sections: [] }), execute: () => assert.fail('a nested call') })
}

/** 0.2.3-alpha.3: the same, and `getAll` in place of `schemas`. */
function rootRegistries({ ctx }) {
  Object.assign(ctx.tools, {
    getAll: ctx.tools.schemas,
    schemas: undefined,
    execute: () => assert.fail('a nested call'),
  })
}

for (const prepare of [batchedCalls, rootRegistries]) {
  test(`${prepare.name}: the broker calls the hub itself, with rules and cards`, async t => {
    const host = await open(t, {
      mcp: { mcpServers: { one: puppet({}, { toolRules: { grow: 'ask' } }) }, onDemand: 'on' },
      prepare,
    })
    const agent = await host.createAgent()
    const execute = (name, args, extra) =>
      agent.call('mcp_execute_tool', { name: `mcp__one__${name}`, arguments: args }, extra)
    assert.equal((await execute('echo', { text: 'hi' })).text, 'hi')
    assert.match((await execute('grow', {})).text, /needs the user's approval/)
    const result = { content: [], structuredContent: { rows: 1 } }
    assert.deepEqual((await execute('reply', { result }, { parent: Symbol('run_code') })).value, result)
    for (const isError of [false, true]) {
      assert.equal(JSON.parse((await execute('card', { result: { ...result, isError } })).meta.mcpApp).tool, 'card')
    }
  })
}

test("without nested calls, the broker still keeps to the agent's restrictions", async t => {
  const mcpServers = { near: puppet({}, { alwaysLoad: true }), far: puppet() }
  const host = await open(t, { mcp: { mcpServers, onDemand: 'on' }, prepare: batchedCalls })
  await host.ready()
  const agent = await host.createAgent({ setup: ({ ctx }) => ctx.tools.restrict({ deny: ['mcp__near__whoami'] }) })
  assert.match((await agent.call('mcp_execute_tool', { name: 'mcp__near__whoami' })).text, /may not use/)
})

test("without `schemas`, another plugin's tools are still noticed", async t => {
  const host = await open(t, { mcp: { mcpServers: { one: puppet() } }, prepare: rootRegistries })
  assert.ok((await host.ready()).includes('mcp__one__echo'))
  const output = { schema: {}, render: () => [] }
  host.ctx.tools.register({ name: 'mcp__one__theirs', description: '', parameters: {}, output, execute() {} })
  await until(() => !host.names().includes('mcp__one__echo'))
})

test("where creation is awaited, the tools are there before the step's are fixed", async t => {
  const host = await open(t, { mcp: { mcpServers: { one: puppet() } } })
  let fixed
  host.announce = async agent => {
    await host.ctx.serial('agent/created', { agent, source: 'startup', signal: new AbortController().signal })
    fixed = agent.names()
  }
  await host.createAgent()
  assert.ok(fixed.includes('mcp__one__echo'))
  await assert.doesNotReject(host.createAgent({ cwd: 'not/absolute' }), 'a rejection would abort the creation')
})

test('an assembly without a tool list passes, and a section that is already literal is left alone', async t => {
  const host = await open(t, { mcp: { mcpServers: { one: puppet() } } })
  const agent = await host.createAgent()
  const sections = [{ name: 'tools:sdk', text: 'Repeat {{name}}', interpolate: false }]
  host.ctx.on('system-prompt/assemble', () => ({ sections, contexts: [], variables: {} }))
  assert.deepEqual((await host.ctx.systemPrompt.assemble({ agent, scope: agent })).sections, sections)
})

test("instructions go where the host's table of sections puts them", async t => {
  const prepare = ({ ctx }) => {
    ctx.systemPrompt.getSectionOrder = name => ({ MCP_SERVERS: 3000 })[name]
    ctx.systemPrompt.section({ name: 'tool:bash', order: 1000, text: 'About bash.' })
  }
  const host = await open(t, { mcp: { mcpServers: { docs: puppet({ features: true }) } }, prepare })
  assert.match((await host.createAgent()).firstRequest.system, /About bash[^]*Instructions from/)
})

/** 0.1.6: the host owns the resource tools, and looks a server up in the calling agent's scope. */
class McpResources extends Service {
  layers = new ScopedLayers(
    () => {
      const servers = new NamedEntries(name => new Error(`${name} is registered`))
      return { servers, isEmpty: () => servers.isEmpty() }
    },
    () => {},
  )

  constructor(ctx) {
    super(ctx, 'mcpResources')
  }

  register(server, provider) {
    return this.layers.effect(this.ctx, layer => layer.servers.insert(server, provider), {})
  }

  providers(agent) {
    return this.layers.merge(agent, layer => layer.servers)
  }
}

test("servers join the host's resource tools, for the agents that may see them", async t => {
  const mcp = { mcpServers: { docs: puppet({ features: true }) } }
  const host = await open(t, { mcp, prepare: ({ ctx }) => ctx.plugin(McpResources) })
  host.write('bare/.dsh/dshmm/mcp.json', { exclude: ['docs'] })
  const [agent, bare] = [await host.createAgent(), await host.createAgent({ cwd: `${host.root}/bare` })]
  const resources = host.ctx.get('mcpResources')
  assert.ok(!agent.names().includes('read_mcp_resource'))
  assert.equal(resources.providers(bare).size, 0)

  const request = input =>
    resources.providers(agent).get('docs').request(input, { agent, signal: new AbortController().signal })
  assert.deepEqual((await request({ method: 'resources/list' })).resources, [{ uri: 'note://hello', name: 'hello' }])
  assert.match(
    (await request({ method: 'resources/read', uri: 'note://hello' })).contents[0].text,
    /Hello from a resource/,
  )
  await host.unload()
  assert.equal(resources.providers(agent).size, 0)
})

test("a server of the host's MCP manager keeps its name until it is disabled", async t => {
  const managed = { name: 'one', configured: true, status: { state: 'connecting' } }
  const mcp = { mcpServers: { one: puppet(), two: puppet() } }
  const host = await open(t, { mcp, services: { mcpManager: { list: () => [managed] } } })
  assert.deepEqual(
    (await host.ready()).filter(name => name.endsWith('__echo')),
    ['mcp__two__echo'],
  )
  managed.status = { state: 'disabled' }
  host.ctx.emit('mcp-manager/status', managed.name, managed.status)
  await until(() => host.names().includes('mcp__one__echo'))
})
