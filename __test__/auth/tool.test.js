import assert from 'node:assert/strict'
import { test } from 'node:test'
import { authorize } from '../fixtures/oauth-server.js'
import { createRegistry } from '../support/registry.js'
import { realProvider } from './support.js'

test('mcp_auth', async t => {
  const provider = await realProvider(t)
  const { url } = provider
  const host = await createRegistry({
    mcp: { mcpServers: { docs: { url }, keyed: { url, authMode: 'none' }, broken: {} } },
  })
  t.after(() => host.close())
  const agent = await host.createAgent()
  const auth = async (args, caller = agent) => {
    const { text, isError } = await caller.call('mcp_auth', args)
    if (isError) throw new Error(text)
    return JSON.parse(text)
  }

  await t.test('status lists every server and broken entry, each with its error', async () => {
    const { servers, problems } = await auth({ action: 'status' })
    const states = servers.map(({ server, status, lastError }) => [server, status, lastError.code])
    assert.deepEqual(states, [
      ['docs', 'needs-auth', 'not_authorized'],
      ['keyed', 'error', 'unauthorized'],
    ])
    assert.deepEqual(
      problems.map(({ server }) => server),
      ['broken'],
    )
  })

  await t.test('login finds the server that needs it, and a pasted address brings its tools at once', async () => {
    const { server, authorizeUrl } = await auth({ action: 'login' })
    assert.equal(server, 'docs')
    assert.equal((await auth({ action: 'status', server })).authorizeUrl, authorizeUrl)
    const done = await auth({ action: 'login', redirectUrl: await authorize(authorizeUrl) })
    assert.partialDeepStrictEqual(done, { status: 'connected', authorized: true, toolCount: 2, lastError: null })
    assert.ok((await agent.request()).names.includes('mcp__docs__whoami'))
  })

  await t.test('refresh, retry and logout act on the named server', async () => {
    assert.equal((await auth({ action: 'refresh', server: 'docs' })).authorized, true)
    assert.equal(provider.counts.refreshes, 1)
    assert.equal((await auth({ action: 'retry', server: 'docs' })).status, 'connected')
    assert.deepEqual(await auth({ action: 'logout', server: 'docs' }), { server: 'docs', revoked: true })
    assert.ok(!(await agent.request()).names.includes('mcp__docs__whoami'))
  })

  await t.test('a bad call says how to mend it', async () => {
    await assert.rejects(auth({ action: 'constructor' }), /Use one of: status, login, logout, refresh, retry/)
    await assert.rejects(auth({ action: 'logout' }), /needs a server\. Use one of: docs, keyed/)
    await assert.rejects(auth({ action: 'retry', server: 'dogs' }), /no MCP server "dogs"\. Use one of/)
    await assert.rejects(auth({ action: 'retry', server: 'broken' }), /neither a "command" nor a "url"/)
    await assert.rejects(auth({ action: 'login', server: 'keyed' }), /does not use OAuth/)
  })

  await t.test('an agent cannot act on a server that its workspace hides', async () => {
    host.write('hiding/.dsh/dshmm/mcp.json', { exclude: ['docs'] })
    const other = await host.createAgent({ cwd: `${host.root}/hiding` })
    await assert.rejects(auth({ action: 'login', server: 'docs' }, other), /no MCP server "docs"/)
  })
})
