// Instructions, resources, prompts, skills and tasks, each through the host's real service.

import assert from 'node:assert/strict'
import { after, test } from 'node:test'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { packagedServer } from '../support/packaged.js'
import { puppet } from '../support/puppet.js'
import { importHost } from '../support/host.js'
import { createRegistry } from '../support/registry.js'

const host = await createRegistry({
  mcp: {
    mcpServers: {
      docs: puppet({ features: true, label: 'a friend' }),
      everything: packagedServer('everything'),
    },
  },
  async prepare({ ctx }) {
    for (const name of ['dsh-commands', 'dsh-skill', 'dsh-jobs-local'])
      await ctx.plugin((await importHost(name)).default)
  },
})
after(() => host.close())
host.write('bare/.dsh/dshmm/mcp.json', { exclude: ['docs', 'everything'] })
const agent = await host.createAgent()
const bare = await host.createAgent({ cwd: `${host.root}/bare` })
const [commands, skills, jobs] = ['commands', 'skills', 'jobs'].map(name => host.ctx.get(name))

async function run(line) {
  agent.followups.length = 0
  const { result } = await commands.execute(agent, line, [], new AbortController().signal)
  return { ...result, sent: agent.followups.flatMap(message => message.content.map(block => block.text)) }
}

test('instructions reach the system prompt as text, not as a template', () => {
  assert.match(agent.firstRequest.system, /MCP server "docs"\n\nGreet \{\{user\}\} as a friend\./)
})

test('resources are listed and read', async () => {
  assert.match(agent.firstRequest.system, /servers with resources.*: docs, everything\./)
  assert.match((await agent.call('list_mcp_resources', { server: 'docs' })).text, /note:\/\/hello/)
  assert.match((await agent.call('list_mcp_resource_templates', { server: 'docs' })).text, /note:\/\/\{name\}/)
  assert.match(
    (await agent.call('read_mcp_resource', { server: 'docs', uri: 'note://hello' })).text,
    /Hello from a resource/,
  )
  assert.match((await agent.call('read_mcp_resource', { server: 'docs' })).text, /^Error: .*uri/)
})

test('a prompt is a command that takes values in order, quoted or by name', async () => {
  const argumentsOf = async input => JSON.parse((await run(`/mcp__docs__code_review ${input}`)).sent[0])
  assert.deepEqual(await argumentsOf('a.js'), { file: 'a.js' })
  assert.deepEqual(await argumentsOf(`"my file.js" it's speed, x=1`), { file: 'my file.js', focus: "it's speed, x=1" })
  assert.deepEqual(await argumentsOf('focus="the tests" C:\\a.js'), { focus: 'the tests', file: 'C:\\a.js' })
  const code = 'if x:\n    print("a",  "b" )'
  assert.deepEqual(await argumentsOf(`a.py ${code}`), { file: 'a.py', focus: code })
  assert.deepEqual(await run('/mcp__docs__code_review'), {
    kind: 'error',
    text: '"file" is missing. Usage: /mcp__docs__code_review <file> [focus]',
    sent: [],
  })
})

test('a prompt with two speakers keeps them apart, and keeps what was typed after it', async () => {
  const { sent } = await run('/mcp__docs__dialogue in French')
  assert.deepEqual(sent, ['[user]', 'I am the user', '[assistant]', 'I am the assistant', 'in French'])
})

test('a skill is listed and loaded, and a malformed one costs only itself', async () => {
  const lookup = { cwd: host.workspace, scope: agent }
  assert.deepEqual(
    (await skills.list(lookup)).map(skill => skill.name),
    ['docs-release-notes'],
  )
  const { content, resourceBase } = await skills.get('docs-release-notes', lookup)
  assert.equal(content.trim(), 'List what changed.')
  assert.match(resourceBase.description, /skill:\/\/notes\/style\.md/)
})

test("a session that has changed its directory keeps its own workspace's skills", async () => {
  const moved = { cwd: `${host.root}/bare`, scope: agent }
  assert.equal((await skills.get('docs-release-notes', moved)).content.trim(), 'List what changed.')
  assert.deepEqual(await skills.list({ cwd: host.workspace, scope: bare }), [])
})

test('an excluded server gives its workspace nothing', async () => {
  assert.doesNotMatch(bare.firstRequest.system, /MCP/)
  assert.ok(!bare.firstRequest.names.some(name => /resource|^mcp__/.test(name)))
  assert.deepEqual(
    commands.list(bare).map(command => command.name),
    ['mcp'],
  )
  assert.deepEqual(await skills.list({ cwd: `${host.root}/bare`, scope: bare }), [])
})

/** Calls a tool that runs as a task, with this process's timers running fast. */
async function research(t) {
  t.mock.timers.enable({ apis: ['setTimeout'] })
  const state = { result: undefined }
  void agent
    .call('mcp__everything__simulate-research-query', { topic: 'tides' })
    .then(result => (state.result = result))
  while (!state.result) {
    t.mock.timers.tick(10_000)
    await nextTurn()
  }
  t.mock.timers.reset()
  return state.result.text
}

test('a long task becomes a background job, which delivers its result or is killed', async t => {
  t.after(jobs.attachController('test'))
  assert.match(await research(t), /background job mcp-1\b/)
  assert.match(await research(t), /background job mcp-2\b/)
  jobs.kill('mcp-2', agent)
  assert.equal((await jobs.wait('mcp-2', 60_000, agent)).status, 'killed')
  assert.equal((await jobs.wait('mcp-1', 60_000, agent)).status, 'completed')
  assert.match(jobs.read('mcp-1', agent).text, /Research Report: tides/)
})

test('a host whose jobs stream their output is given the id of the owner, and a result', async t => {
  t.after(jobs.attachController('test'))
  // 0.1.7, as an adapter over the real service.
  const { start } = Object.getPrototypeOf(jobs)
  jobs.readAt = assert.fail
  jobs.start = function ({ owner, run: begin, ...spec }) {
    const { cancel, done } = begin()
    const hooks = { cancel, done: done.then(({ status, result }) => ({ status, output: result })) }
    return start.call(this, { ...spec, owner: host.ctx.get('agents').get(owner) ?? assert.fail(), run: () => hooks })
  }
  const [id] = /mcp-\d+/.exec(await research(t))
  await jobs.wait(id, 60_000, agent)
  assert.match(jobs.read(id, agent).text, /Research Report: tides/)
})
