/** Servers and SDKs that we did not write. */
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { request } from 'node:http'
import { join } from 'node:path'
import { pipeline } from 'node:stream'
import { describe, test } from 'node:test'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler } from '@modelcontextprotocol/server'
import { createModernServer } from '../fixtures/sdk/modern-server.js'
import { createHub, scratchFolder, until } from '../support/hub.js'
import { listen } from '../support/listen.js'
import { everythingOverHttp, packagedServer } from '../support/packaged.js'
import { python } from '../support/python.js'
import { asDemo, textOf } from './support.js'

const pathOf = relative => fileURLToPath(new URL(relative, import.meta.url))
const onNode = (...args) => ({ command: process.execPath, args })
const local = (port, path) => ({ url: `http://127.0.0.1:${port}${path}` })

async function connectTo(t, entry) {
  const demo = asDemo(createHub(t, { servers: { demo: entry } }))
  await demo.hub.settle()
  await demo.hub.reaches('demo', 'connected')
  return demo
}

const everything = (t, transport) =>
  transport === 'stdio' ? packagedServer('everything') : everythingOverHttp(t, transport)

describe('real servers', { concurrency: 3, timeout: 300_000 }, () => {
  for (const transport of ['stdio', 'streamableHttp', 'sse']) {
    test(`server-everything over ${transport}`, async t => {
      const { hub, call, ask } = await connectTo(t, await everything(t, transport))
      const workspace = scratchFolder()
      await until(async () => (await hub.toolNames()).includes('mcp__demo__get-roots-list'))
      assert.equal(await call('echo', { message: 'héllo' }), 'Echo: héllo')

      const reports = []
      await call(
        'trigger-long-running-operation',
        { duration: 0.2, steps: 2 },
        { onProgress: it => reports.push(it.progress) },
      )
      assert.equal(reports[0], 1)

      const elicit = async () => ({ action: 'accept', content: { name: 'Ada' } })
      assert.match(await call('trigger-elicitation-request', {}, { elicit }), /Name: Ada/)
      const sample = async () => ({ role: 'assistant', model: 'scripted', content: { type: 'text', text: 'Sampled' } })
      assert.match(await call('trigger-sampling-request', { prompt: 'Hi' }, { sample }), /Sampled/)

      const [{ uri }] = JSON.parse(textOf(await ask('listResources'))).resources
      assert.match(textOf(await ask('readResource', { uri })), /Everything Server/)
      assert.match(textOf(await ask('listResourceTemplates')), /uriTemplate/)
      const { messages } = await ask('getPrompt', { prompt: 'args-prompt', arguments: { city: 'Oslo' } })
      assert.match(textOf(messages[0]), /Oslo/)

      const choose = async (_, { requestedSchema }) => ({
        action: 'accept',
        content: { interpretation: requestedSchema.properties.interpretation.oneOf[0].const },
      })
      const report = await call('simulate-research-query', { topic: 'python', ambiguous: true }, { elicit: choose })
      assert.match(report, /Research Report: python \(programming\)/)

      // It remembers the first roots that it is told.
      for (const each of [workspace, scratchFolder(), workspace]) {
        assert.ok((await call('get-roots-list', {}, { workspace: each })).includes(pathToFileURL(each).href))
      }
    })
  }

  test('server-everything, after it has lost our session', async t => {
    const entry = await everything(t, 'streamableHttp')
    let sessionId
    const relay = await listen((incoming, response) => {
      sessionId = incoming.headers['mcp-session-id'] ?? sessionId
      incoming.pipe(forward(entry.url, incoming, response))
    })
    t.after(relay.close)
    const { call } = await connectTo(t, local(relay.port, '/mcp'))
    const first = sessionId
    assert.ok((await fetch(entry.url, { method: 'DELETE', headers: { 'mcp-session-id': first } })).ok)
    assert.equal(await call('echo', { message: 'again' }), 'Echo: again')
    assert.notEqual(sessionId, first)
  })

  test('server-filesystem keeps the folder that it was configured with', async t => {
    const folder = scratchFolder()
    const { hub, call } = await connectTo(t, packagedServer('filesystem', folder))
    const [path, workspace] = [join(folder, 'note.txt'), scratchFolder()]
    await call('write_file', { path, content: '你好\n' }, { workspace })
    assert.equal(readFileSync(path, 'utf8'), '你好\n')
    assert.match(await call('read_text_file', { path }, { workspace }), /^你好/)
    const outside = JSON.stringify({ path: join(workspace, 'note.txt') })
    assert.ok((await hub.call({ tool: 'mcp__demo__read_text_file', arguments: outside, output: 'model' })).isError)
  })

  for (const transport of ['stdio', 'stdio with a slow start', 'http']) {
    test(`the TypeScript SDK 2 over ${transport}`, async t => {
      const { hub, call } = await connectTo(t, await modernServer(t, transport))
      assert.equal(await call('era'), 'modern')
      assert.equal(await call('route', { region: ' 东京 ' }), ' 东京 ')
      assert.equal(await call('deploy', {}, { elicit: async () => ({ action: 'accept' }) }), 'deployed to staging')
      await call('grow')
      await until(async () => (await hub.toolNames()).includes('mcp__demo__grown'))
    })
  }

  for (const version of ['1.9.0', '2']) {
    for (const transport of ['stdio', 'http', 'sse']) {
      test(`Python's mcp ${version} over ${transport}`, async t => {
        const interpreter = python(version, t)
        if (!interpreter) return
        const { hub, call, ask, log } = await connectTo(t, await pythonServer(t, interpreter, transport))
        const modern = version === '2' && transport !== 'sse'
        assert.match(await log(), modern ? /speaks MCP 2026-07-28/ : /speaks MCP 202[45]/)
        assert.match(await call('add', { a: 2, b: 40 }), /^42/)
        assert.match(textOf(await ask('readResource', { uri: 'greeting://Ada' })), /Hello, Ada/)
        const { messages } = await ask('getPrompt', { prompt: 'review', arguments: { code: 'x' } })
        assert.equal(textOf(messages[0]), 'Review x')
        assert.deepEqual((await hub.request('view', {})).instructions, [{ server: 'demo', text: 'Adds numbers.' }])
      })
    }
  }
})

function forward(url, { method, headers }, response) {
  const onReply = reply => {
    if (response.destroyed) return reply.destroy()
    response.writeHead(reply.statusCode, reply.headers).flushHeaders()
    pipeline(reply, response, () => {})
  }
  return request(url, { method, headers }, onReply).on('error', () => response.destroy())
}

async function modernServer(t, transport) {
  const program = pathOf('../fixtures/sdk/modern-server.js')
  if (transport === 'stdio') return onNode(program)
  const outlastTheProbe = 'data:text/javascript,await new Promise(resolve => setTimeout(resolve, 2200))'
  if (transport !== 'http') return onNode('--import', outlastTheProbe, program)
  const state = { announce: () => handler.notify.toolsChanged() }
  const handler = createMcpHandler(context => createModernServer(context, state))
  const listener = await listen(toNodeHandler(handler))
  t.after(listener.close)
  return local(listener.port, '/mcp')
}

async function pythonServer(t, command, transport) {
  const args = [pathOf('../fixtures/sdk/python_server.py'), transport]
  if (transport === 'stdio') return { command, args }
  const child = spawn(command, args, { stdio: ['ignore', 'pipe', 'ignore'] })
  t.after(() => child.kill('SIGKILL'))
  const [port] = await once(child.stdout, 'data')
  return local(Number(port), transport === 'sse' ? '/sse' : '/mcp')
}
