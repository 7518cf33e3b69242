import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { MAX_BODY_BYTES } from '../../lib/api/http.js'
import { mountRoute } from '../../lib/api/route.js'
import { loginRejection } from '../../lib/host/web.js'
import { until } from '../support/hub.js'
import { API, startApi } from './support.js'

const ENTRY = { name: 'demo', command: 'demo', enabled: false }

test('a foreign host, origin or site is refused on every route, and changes nothing', async t => {
  const { send, port, host } = await startApi(t)
  const foreign = [
    { host: 'other.example' },
    { host: `other.example:${port}`, origin: `http://other.example:${port}` },
    { origin: 'https://other.example' },
    { origin: `http://127.0.0.1:${port + 1}` },
    { origin: 'null' },
    { 'sec-fetch-site': 'cross-site' },
    { 'sec-fetch-site': 'same-site' },
  ]
  for (const headers of foreign) {
    for (const [method, path, body] of [
      ['GET', `${API}/ping`],
      ['GET', `${API}/no-such-route`],
      ['OPTIONS', `${API}/servers`],
      ['POST', `${API}/servers`, ENTRY],
      ['GET', '/mcp-manager/callback/demo?state=unknown&code=1'],
    ]) {
      const reply = await send(method, path, { headers, body })
      assert.equal(reply.status, 403, `${method} ${path} with ${JSON.stringify(headers)}`)
      assert.equal(reply.headers['access-control-allow-origin'], undefined)
    }
  }
  assert.equal(existsSync(join(host.home, 'mcp.json')), false)
})

test('our own page, and the desktop app that sends no Origin, are admitted', async t => {
  const { send, port } = await startApi(t)
  const page = { host: `localhost:${port}`, origin: `http://localhost:${port}`, 'sec-fetch-site': 'same-origin' }
  assert.equal((await send('POST', `${API}/servers`, { headers: page, body: ENTRY })).status, 201)
  assert.equal((await send('POST', `${API}/servers`, { body: { ...ENTRY, name: 'desktop' } })).status, 201)
})

test('publicOrigins are admitted, whether or not the proxy keeps the Host', async t => {
  const { send } = await startApi(t, { config: { publicOrigins: ['https://dsh.example'] } })
  const status = async headers => (await send('GET', `${API}/ping`, { headers })).status
  assert.equal(await status({ host: 'dsh.example', origin: 'https://dsh.example' }), 200)
  assert.equal(await status({ origin: 'https://dsh.example' }), 200)
  assert.equal(await status({ host: 'dsh.example', origin: 'http://dsh.example' }), 403)
  assert.equal(await status({ host: 'other.example', 'x-forwarded-host': 'dsh.example' }), 403)
})

test('a body is refused past the limit, with or without a length, and when it is no JSON object', async t => {
  const { send } = await startApi(t)
  const post = (body, headers) => send('POST', `${API}/settings/on-demand`, { body, headers })
  const padded = size => '{"enabled":true}'.padEnd(size)
  assert.equal((await post(padded(MAX_BODY_BYTES))).status, 200)
  assert.equal((await post(padded(MAX_BODY_BYTES + 1))).status, 413)
  assert.equal((await post(padded(MAX_BODY_BYTES + 1), { 'transfer-encoding': 'chunked' })).status, 413)
  for (const body of ['{"token": marked-secret}', 'null', '[]', '"text"', '{}', '{"enabled":"false"}']) {
    const reply = await post(body)
    assert.deepEqual([reply.status, reply.body.code], [400, 'bad_request'], body)
    assert.doesNotMatch(reply.text, /marked-secret/)
  }
})

test('an unknown route, method or server says so', async t => {
  const { send } = await startApi(t)
  assert.equal((await send('GET', `${API}/nothing`)).status, 404)
  assert.equal((await send('GET', `${API}/servers/nobody/logs`)).status, 404)
  assert.equal((await send('GET', `${API}/servers/%E0/logs`)).status, 400)
  const { status, headers } = await send('GET', `${API}/servers/any/connect`)
  assert.deepEqual([status, headers.allow], [405, 'POST'])
})

test("the host's login is required in each of its forms", async t => {
  const peer = kind => ({ principal: { kind } })
  const hosts = [
    [{ requestRejection: ({ headers }) => (headers.cookie === 'owner' ? undefined : 401) }, [200, 401, 401]],
    [
      { admit: ({ headers }) => (headers.cookie ? { peer: peer(headers.cookie) } : { rejection: 401 }) },
      [200, 403, 401],
    ],
    [null, [503, 503, 503]],
  ]
  for (const [connection, expected] of hosts) {
    const { send } = await startApi(t, { connection })
    const replies = [{ cookie: 'owner' }, { cookie: 'viewer' }, {}].map(headers =>
      send('GET', `${API}/ping`, { headers }),
    )
    assert.deepEqual(
      (await Promise.all(replies)).map(({ status }) => status),
      expected,
    )
  }
  assert.equal(await loginRejection({}, {}, peer('owner')), undefined)
  assert.equal(await loginRejection({}, {}, peer('viewer')), 403)
})

test('a route that another plugin owns stays theirs, and is reported', async t => {
  const commands = new Map()
  const { send, host } = await startApi(t, {
    prepare({ ctx }) {
      ctx.get('webServer').register({ kind: 'prefix', path: API, handler: (_, response) => response.end('theirs') })
      ctx.provide('commands', { register: command => (commands.set(command.name, command), () => {}) })
    },
  })
  assert.equal((await send('GET', `${API}/ping`)).text, 'theirs')
  const { text } = await commands.get('mcp').handler({ agent: await host.createAgent(), rawInput: '' })
  assert.match(text, /\/mcp-manager\/api.*duplicate/)
})

test('without the native module nothing runs, and only a local caller is told why', async t => {
  const { send, host } = await startApi(t)
  const plugin = { ctx: host.ctx, failure: new Error('The package is missing.'), attempt: async (_, work) => work() }
  mountRoute(plugin, { path: '/unloaded', handler: () => assert.fail('it ran') })
  await until(async () => (await send('GET', '/unloaded')).status === 503)
  assert.equal((await send('GET', '/unloaded')).body.error, 'The package is missing.')
  assert.doesNotMatch((await send('GET', '/unloaded', { headers: { host: 'other.example' } })).text, /missing/)
})
