/** Every secret here holds one mark. A provider then fails in every way, echoing all that it was sent. */
import assert from 'node:assert/strict'
import { readFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import {
  PROVIDER_METADATA,
  RESET,
  RESOURCE_METADATA,
  json,
  redirectBack,
  scriptedProvider,
} from '../fixtures/oauth/scripted.js'
import { listen } from '../support/listen.js'
import { createRegistry } from '../support/registry.js'

const MARK = 'PLANTED'
const VARIABLES = {
  CLIENT_SECRET: `${MARK}/client+secret`,
  GATE: `${MARK}-header`,
  KEY: `${MARK}-query`,
  JWT: `${MARK}.j.wt`,
}

function echo({ headers, body = '', params }) {
  const basic = /^Basic (.*)/.exec(headers.authorization)?.[1]
  const values = Object.values(params).filter(value => typeof value === 'string')
  const parts = [headers.authorization, basic && atob(basic), headers['x-gate'], ...values, body]
  // Marked parts first, so that no cut hides them.
  return parts
    .filter(Boolean)
    .toSorted((a, b) => b.includes(MARK) - a.includes(MARK))
    .join(' ')
}

const challenge = (status, error) => request => {
  const text = echo(request).replace(/["\\]/g, '')
  return new Response(text, {
    status,
    headers: { 'www-authenticate': `Bearer error="${error}", error_description="${text}"` },
  })
}
/** The rest of a token reply is never shown, so it cannot leak a token that we have not seen. */
const strayToken = ({ path }) => path === '/token' && { refresh_token: `${MARK}-stray` }
const FAULTS = [
  request => json({ error: 'invalid_request', error_description: echo(request), ...strayToken(request) }, 400),
  request => json({ error: 'invalid_client', error_description: echo(request) }, 401),
  request => json({ error: 'invalid_grant', error_description: echo(request) }, 400),
  request => json({ access_token: 7, ...strayToken(request), note: echo(request) }),
  request => json({ jsonrpc: '2.0', id: request.params.id, error: { code: -32000, message: echo(request) } }),
  request => new Response(`{"cut": "${echo(request)}`, { headers: { 'content-type': 'application/json' } }),
  request => new Response(echo(request), { status: 403 }),
  request =>
    json({
      jsonrpc: '2.0',
      id: request.params.id,
      result: { isError: true, content: [{ type: 'text', text: echo(request) }] },
    }),
  challenge(401, 'invalid_token'),
  challenge(403, 'insufficient_scope'),
  request => new Response(echo(request), { status: 500 }),
  () => RESET,
]

const onlyIf = (holds, fault) => request => (holds(request.params) ? fault(request) : undefined)
const PLACES = {
  discovery: fault => ({ [RESOURCE_METADATA]: fault, [PROVIDER_METADATA]: fault }),
  registration: fault => ({ '/register': fault }),
  'the first token': fault => ({ '/token': fault }),
  'refresh and revocation': fault => ({ '/token': onlyIf(params => params.refresh_token, fault), '/revoke': fault }),
  connecting: fault => ({ '/mcp': fault }),
  'a call': fault => ({ '/mcp': onlyIf(params => params.method === 'tools/call', fault) }),
}

/** The plugin on the real registry, with its routes on a plain server. */
async function openHost(t, mcp) {
  const routes = new Map()
  const web = await listen((request, response) =>
    [...routes].find(([path]) => request.url.startsWith(path))[1](request, response),
  )
  const services = {
    credentials: { resolve: async name => VARIABLES[name] && { value: VARIABLES[name] } },
    connection: {},
    webServer: {
      port: web.port,
      register: ({ path, handler }) => (routes.set(path, handler), () => routes.delete(path)),
    },
  }
  const host = await createRegistry({ mcp, services })
  t.after(() => host.close().then(web.close))
  await host.ready()
  return { host, api: `${web.origin}/mcp-manager/api` }
}

test('no secret shows in a log, an error, an API reply, a page or a tool’s output', { concurrency: true }, async t => {
  await Promise.all(Object.entries(PLACES).map(([name, place]) => t.test(name, inner => provoke(inner, place))))
})

test('nor does a local server’s, wherever it echoes them', async t => {
  const script = fileURLToPath(new URL('../fixtures/oauth/leaky-stdio.js', import.meta.url))
  const env = { API_TOKEN: `${MARK}-literal`, GATE: '${GATE}' }
  const leaky = fault => ({ id: fault, command: process.execPath, args: [script, fault, '--key=${KEY}'], env })
  const mcpServers = {
    ...Object.fromEntries(['start', 'handshake', 'error', 'result', 'crash'].map(fault => [fault, leaky(fault)])),
    missing: { ...leaky('missing'), command: 'no-such-program-${KEY}' },
  }
  const { host, api } = await openHost(t, { mcpServers })
  const get = async path => (await fetch(`${api}/${path}`)).text()
  for (const server of Object.keys(mcpServers)) {
    const shown = [
      (await host.call(`mcp__${server}__leak`)).text,
      (await host.call('mcp_auth', { action: 'status', server })).text,
      await get(`servers/${server}/logs`),
    ].join('\n')
    assert.doesNotMatch(shown, new RegExp(MARK))
    assert.match(shown, /\[redacted\]/, server)
  }
  assert.doesNotMatch(await get('servers'), new RegExp(MARK))
})

async function provoke(t, place) {
  const provider = await scriptedProvider(t)
  let issued = 0
  provider.issue = () => {
    provider.valid.add(`${MARK}-access-${++issued}`)
    return { access_token: `${MARK}-access-${issued}`, refresh_token: `${MARK}/refresh=${issued}` }
  }
  provider.usual['/register'] = () => json({ client_id: 'registered', client_secret: `${MARK}-registered` })
  provider.usual['/authorize'] = ({ params }) => redirectBack(params, { code: `${MARK}-code` })
  const base = { url: `${provider.url}?key=\${KEY}`, headers: { 'X-Gate': '${GATE}' } }
  const client = { clientId: 'app', clientSecretEnv: 'CLIENT_SECRET' }
  const entries = {
    configured: { ...base, ...client },
    registered: base,
    workload: { ...base, ...client, oauth: { grant: 'workload_identity', assertionEnv: 'JWT' } },
  }
  const mcpServers = Object.fromEntries(Object.entries(entries).map(([id, entry]) => [id, { id, ...entry }]))
  const { host, api } = await openHost(t, { mcpServers })

  const shown = []
  const show = text => (shown.push(text), text)
  const get = async (url, options) => show(await (await fetch(url, options)).text())
  async function exercise(server) {
    const auth = async action => show((await host.call('mcp_auth', { action, server })).text)
    const authorizeUrl = /"authorizeUrl":"([^"]+)"/.exec(await auth('login'))?.[1]
    if (authorizeUrl) await get(authorizeUrl)
    await auth('refresh')
    await get(`${api}/servers/${server}/connect`, { method: 'POST' })
    await host.ready()
    show((await host.call(`mcp__${server}__hello`)).text)
    await auth('status')
    await get(`${api}/servers`)
    await auth('logout')
    await get(`${api}/servers/${server}/logs`)
  }

  for (const fault of FAULTS) {
    provider.routes = place(fault)
    await Promise.all(Object.keys(entries).map(exercise))
  }

  const basic = btoa(`app:${encodeURIComponent(VARIABLES.CLIENT_SECRET)}`)
  const leaks = shown.flatMap(text => text.match(new RegExp(`.{0,200}(?:${MARK}|${basic}).{0,60}`)) ?? [])
  assert.deepEqual([...new Set(leaks)], [])
  assert.ok(
    shown.some(text => text.includes('[redacted]')),
    'the echoes reached what is shown',
  )

  const files = readdirSync(host.home, { recursive: true, withFileTypes: true }).filter(entry => entry.isFile())
  assert.deepEqual(
    files.filter(file => readFileSync(join(file.parentPath, file.name), 'utf8').includes(MARK)),
    [],
  )
}
