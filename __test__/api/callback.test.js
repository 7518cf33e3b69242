import assert from 'node:assert/strict'
import { test } from 'node:test'
import { authorize, startOAuthServer } from '../fixtures/oauth-server.js'
import { API, startApi } from './support.js'

const FROM_PROVIDER = { 'sec-fetch-site': 'cross-site' }

async function startWithLogin(t, options) {
  const provider = await startOAuthServer()
  t.after(() => provider.close())
  const started = await startApi(t, { mcp: { mcpServers: { docs: { id: 'docs', url: provider.url } } }, ...options })
  /** Signs in as a browser would, and stops at the address that the provider redirects to. */
  const redirect = async headers => {
    const { authorizeUrl } = await started.api('POST', '/servers/docs/auth', {}, headers)
    return new URL(await authorize(authorizeUrl))
  }
  return { ...started, redirect }
}

test("behind a proxy, only a pending state gets past the cross-site check and the host's login", async t => {
  const owner = { cookie: 'owner' }
  const { send, api, redirect } = await startWithLogin(t, {
    config: { publicOrigins: ['https://dsh.example'] },
    connection: { requestRejection: ({ headers }) => (headers.cookie === 'owner' ? undefined : 401) },
  })
  const { origin, pathname, search } = await redirect(owner)
  assert.equal(origin + pathname, 'https://dsh.example/mcp-manager/callback/docs')
  const visit = (path, headers) => send('GET', path, { headers: { host: 'dsh.example', ...headers } })

  assert.equal((await visit(`${pathname}?state=other&code=1`, FROM_PROVIDER)).status, 403)
  assert.equal((await visit(`${pathname}?state=other&code=1`)).status, 401)
  assert.equal((await visit(`${pathname}?state=other&code=1`, owner)).status, 400)
  assert.equal((await visit(pathname + search, { ...FROM_PROVIDER, host: 'other.example' })).status, 403)

  const page = await visit(pathname + search, FROM_PROVIDER)
  assert.equal(page.status, 200)
  assert.match(page.text, /Signed in to docs/)
  assert.match(page.headers['content-security-policy'], /default-src 'none'/)
  assert.equal((await api('POST', '/servers/docs/connect', {}, owner)).server.toolCount, 2)
  assert.equal((await visit(pathname + search, FROM_PROVIDER)).status, 403)
})

test('among several public origins, the forwarded protocol and host choose one', async t => {
  const { send, redirect, port } = await startWithLogin(t, {
    config: { publicOrigins: ['https://a.example', 'https://b.example:8443'] },
  })
  const via = (proto, host) => ({ 'x-forwarded-proto': proto, 'x-forwarded-host': host })
  assert.equal((await redirect(via('https', 'b.example:8443'))).origin, 'https://b.example:8443')
  assert.equal((await redirect()).origin, `http://127.0.0.1:${port}`)
  for (const headers of [via('http', 'a.example'), via('https', 'other.example')]) {
    assert.equal((await send('POST', `${API}/servers/docs/auth`, { headers })).status, 403)
  }
})

test("on a host that refuses cross-site requests itself, the callback is answered in the host's waterfall", async t => {
  const { host, send, redirect, reaches } = await startWithLogin(t)
  const { server } = host.ctx.get('webServer')
  const [route] = server.listeners('request')
  server
    .removeAllListeners('request')
    .on('request', (request, response) =>
      host.ctx.waterfall('webserver/request', request, response, () =>
        request.headers['sec-fetch-site'] === 'cross-site'
          ? response.writeHead(403).end('by the host')
          : route(request, response),
      ),
    )

  const { pathname, search } = await redirect()
  assert.equal((await send('GET', `${pathname}?state=other`, { headers: FROM_PROVIDER })).text, 'by the host')
  assert.equal((await send('GET', pathname + search, { headers: FROM_PROVIDER })).status, 200)
  await reaches('docs', 'connected')
})

test("a provider's refusal is shown as text", async t => {
  const { send, redirect, reaches } = await startWithLogin(t)
  const url = await redirect()
  url.searchParams.delete('code')
  url.searchParams.set('error', 'access_denied')
  url.searchParams.set('error_description', '<script>alert(1)</script>')
  const page = await send('GET', url.pathname + url.search, { headers: FROM_PROVIDER })
  assert.equal(page.status, 400)
  assert.match(page.text, /&lt;script&gt;/)
  await reaches('docs', 'needs-auth')
})
