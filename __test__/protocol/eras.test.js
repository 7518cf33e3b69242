/** Finding out, and remembering, which transport and revision a server speaks. */
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { setImmediate } from 'node:timers/promises'
import { SILENCE, rpcError } from '../fixtures/scripted/index.js'
import { createHub, until } from '../support/hub.js'
import { DIALECTS, connect, errorBody, failureOf, gate, named, sendJson, setUp } from './support.js'

const probes = server => server.received('server/discover').length
const refuse =
  (...error) =>
  () =>
    Promise.reject(rpcError(...error))
const onProbe = answer => (request, response) => request.message?.method === 'server/discover' && answer(response)

describe('eras', { concurrency: 4 }, () => {
  for (const dialect of DIALECTS) {
    test(`${named(dialect)} is found out from the address alone`, async t => {
      const { server, call } = await connect(t, dialect)
      assert.equal(await call('echo', { a: 'line\nbreak' }), '{"a":"line\\nbreak"}')
      assert.equal(server.received('initialize').length, dialect.era === 'legacy' ? 1 : 0)
    })
  }

  for (const revision of ['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25']) {
    test(`a server that picks ${revision} is spoken to in it`, async t => {
      const { server, call } = await connect(t, { transport: 'http', revision })
      await call('echo')
      assert.equal(server.received('tools/call')[0].headers['mcp-protocol-version'], revision)
    })
  }

  const REACTIONS = {
    'an invalid-params error': [refuse(-32602, 'Invalid request parameters'), 1],
    'an empty result': [() => ({}), 1],
    'a list of legacy revisions': [refuse(-32022, 'Unsupported', { supported: ['2025-06-18'] }), 1],
    silence: [() => SILENCE, 1],
    'an exit': [(_, probe) => probe.hangUp(), 2],
  }
  for (const [reaction, [handler, starts]] of Object.entries(REACTIONS)) {
    test(`a probe that meets ${reaction} leads to the handshake, and is not repeated`, async t => {
      const { server, hub } = await connect(t, { on: { 'server/discover': handler } })
      assert.equal(server.opened(), starts)
      await hub.dispose()
      const next = createHub(t, { home: hub.home })
      assert.equal(await next.text('mcp__demo__echo'), '{}')
      assert.equal(probes(server), 1)
    })
  }

  for (const [reaction, answer] of Object.entries({
    'a 400 about the version': response => sendJson(response, 400, errorBody(-32000, 'Unsupported protocol version')),
    'an error without an id inside a 200': response => sendJson(response, 200, errorBody(-32600, 'Not initialized')),
    'a crash': response => response.writeHead(500).end('TypeError'),
    'a reset': response => response.destroy(),
  })) {
    test(`an HTTP probe that meets ${reaction} leads to the handshake`, async t => {
      const { call } = await connect(t, { transport: 'http', intercept: onProbe(answer) })
      assert.equal(await call('echo'), '{}')
    })
  }

  test('an outage during the probe is no verdict', async t => {
    const { server, ask } = await connect(t, { transport: 'http', intercept: onProbe(it => it.writeHead(503).end()) })
    await ask('retry')
    assert.equal(server.requests.filter(request => request.message?.method === 'server/discover').length, 2)
  })

  for (const era of ['legacy', 'modern']) {
    test(`a ${era} server that is slow to start is not restarted`, async t => {
      const started = gate()
      const discover = async () => {
        await started
        if (era === 'legacy') throw rpcError(-32601, 'Method not found')
        return { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } }
      }
      const initialize = async ({ protocolVersion }) => {
        started.open()
        if (era === 'modern') throw rpcError(-32601, 'Method not found')
        return { protocolVersion, capabilities: { tools: {} } }
      }
      const { server, call } = await connect(t, { era, on: { 'server/discover': discover, initialize } })
      assert.equal(await call('echo'), '{}')
      assert.equal(server.opened(), 1)
    })
  }

  for (const first of ['probe', 'handshake']) {
    test(`a slow process of both eras that answers the ${first} first ends up modern, and stays so`, async t => {
      const started = gate()
      const discover = async () => {
        await started
        if (first === 'handshake') await setImmediate()
        return { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } }
      }
      const initialize = async ({ protocolVersion }) => {
        started.open()
        if (first === 'probe') await setImmediate()
        return { protocolVersion, capabilities: { tools: {} } }
      }
      const tools = { revision: (_, { params }) => `${params._meta['io.modelcontextprotocol/protocolVersion']}` }
      const { server, call, ask } = await connect(t, { tools, on: { 'server/discover': discover, initialize } })
      assert.equal(await call('revision'), '2026-07-28')
      await ask('retry')
      assert.equal(await call('revision'), '2026-07-28')
      assert.deepEqual([server.opened(), server.received('initialize').length], [3, 1])
    })
  }

  test('only a process that dies while it starts gets advice about its command', async t => {
    const die = (_, exchange) => exchange.hangUp()
    const { error } = await failureOf(t, { on: { initialize: die } })
    assert.match(error.message, /exited with code 1.*Check in a terminal/)
    const { call } = await connect(t, { tools: { die } })
    await assert.rejects(call('die'), ({ message }) => /exited with code 1/.test(message) && !/terminal/.test(message))
  })

  for (const transport of ['stdio', 'http']) {
    test(`a modern ${transport} server's refusal is reported with both lists, and nothing else is tried`, async t => {
      const on = { 'server/discover': refuse(-32022, 'Unsupported', { supported: ['2099-01-01'] }, 400) }
      const { server, error } = await failureOf(t, { transport, era: 'modern', on })
      assert.match(error.message, /2099-01-01.*2026-07-28/)
      assert.deepEqual([server.received('initialize'), server.requests.filter(it => it.method === 'GET')], [[], []])
    })

    for (const [before, after] of [
      ['legacy', 'modern'],
      ['modern', 'legacy'],
    ]) {
      test(`a ${transport} server that was ${before} and is now ${after} still connects`, async t => {
        const { server, ask, call } = await connect(t, { transport, era: before })
        server.script.era = after
        assert.equal((await ask('retry')).status, 'connected')
        assert.equal(await call('echo'), '{}')
      })
    }
  }

  test('a pinned era is not probed', async t => {
    const { server } = await connect(t, {}, { entry: { era: 'legacy' } })
    assert.equal(probes(server), 0)
  })

  test('a server that refuses our revision is offered a plainer one', async t => {
    const initialize = ({ protocolVersion, capabilities }) => {
      if (capabilities.elicitation) throw rpcError(-32603, 'Unrecognized field "form"')
      return { protocolVersion, capabilities: { tools: {} } }
    }
    const { server } = await connect(t, { on: { initialize } })
    assert.deepEqual(
      server.received('initialize').map(it => it.params.protocolVersion),
      ['2025-11-25', '2025-03-26'],
    )
  })

  test('a handshake that ends in an unknown revision is refused', async t => {
    const { error } = await failureOf(t, { revision: '2099-01-01' })
    assert.equal(error.code, 'initialize_failed')
    assert.match(error.message, /2099-01-01/)
  })

  test('an entry that wrongly says sse still connects, and legacy SSE is remembered', async t => {
    await connect(t, { transport: 'http' }, { entry: { type: 'sse' } })
    const { server, ask } = await connect(t, { transport: 'sse' })
    server.requests.length = 0
    await ask('retry')
    assert.equal(server.requests[0].method, 'GET')
  })

  test('a web page is reported as not being an MCP endpoint', async t => {
    const intercept = (_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Welcome</h1>')
    const { error } = await failureOf(t, { transport: 'http', intercept })
    assert.match(error.message, /text\/html.*Check that the URL is the server's MCP endpoint/)
  })

  test('Apps, skills, tasks and both kinds of elicitation are declared', async t => {
    const { server } = await setUp(t, { era: 'modern' })
    const { params } = await until(() => server.received('tools/list')[0])
    const { extensions, elicitation } = params._meta['io.modelcontextprotocol/clientCapabilities']
    assert.deepEqual(elicitation, { form: {}, url: {} })
    assert.deepEqual(
      Object.keys(extensions).map(id => id.split('/')[1]),
      ['ui', 'skills', 'tasks'],
    )
  })
})
