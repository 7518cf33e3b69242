import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { SILENCE, scriptedServer } from '../fixtures/scripted/index.js'
import { createHub, readJson, until, writeFile } from '../support/hub.js'

const CATALOGS = 'storages/mcp-native/catalogs'

/** A server whose catalog an earlier hub has cached, and a function that opens the next hub on that home. */
async function cachedServer(t, fields = {}, script = {}) {
  const server = await scriptedServer(t, { tools: { old: () => 'old' }, instructions: 'Be brief.', ...script })
  const first = createHub(t, { servers: { demo: { ...server.entry, ...fields } } })
  await first.settle()
  await first.dispose()
  const { home } = first
  const cacheFile = () => join(home, CATALOGS, readdirSync(join(home, CATALOGS))[0])
  return { server, home, cacheFile, reopen: options => createHub(t, { home, ...options }) }
}

for (const transport of ['stdio', 'http']) {
  test(`${transport}: a cached server is offered while stopped, and starts once for its first calls`, async t => {
    const { server, reopen } = await cachedServer(t, {}, { transport })
    const hub = reopen()
    await hub.settle()
    assert.deepEqual(await hub.toolNames(), ['mcp__demo__old'])
    assert.deepEqual((await hub.request('view', {})).instructions, [{ server: 'demo', text: 'Be brief.' }])
    assert.equal((await hub.request('server', { server: 'demo' })).status, 'configured')
    assert.equal(server.opened(), 1)

    assert.deepEqual(await Promise.all([1, 2, 3].map(() => hub.text('mcp__demo__old'))), ['old', 'old', 'old'])
    assert.equal(server.opened(), 2)
  })
}

test('the catalog is checked at that start, before the call', async t => {
  const { server, reopen } = await cachedServer(t)
  server.script.tools = { fresh: () => 'fresh' }
  const hub = reopen()
  await assert.rejects(hub.text('mcp__demo__old'), { code: 'unknown_tool' })
  assert.deepEqual(await hub.toolNames(), ['mcp__demo__fresh'])
  assert.deepEqual(server.received('tools/call'), [])
})

test('an eager server starts despite its cache', async t => {
  const { reopen } = await cachedServer(t, { start: 'eager' })
  await reopen().reaches('demo', 'connected')
})

test('a catalog that is a day old is offered at once and checked in the background', async t => {
  const { server, cacheFile, reopen } = await cachedServer(t)
  const cached = readJson(cacheFile())
  writeFile(cacheFile(), { ...cached, savedAt: cached.savedAt - 25 * 3600_000 })
  const listing = Promise.withResolvers()
  server.script.on['tools/list'] = () => listing.promise

  const hub = reopen()
  await hub.settle()
  assert.deepEqual(await hub.toolNames(), ['mcp__demo__old'])
  listing.resolve({ tools: [{ name: 'fresh' }] })
  await until(async () => (await hub.toolNames()).join() === 'mcp__demo__fresh')
})

test('an edit to the connection drops the cache, and an edit to a rule does not', async t => {
  const { server, reopen } = await cachedServer(t)
  server.script.on.initialize = () => SILENCE
  const withFields = async fields => {
    const hub = reopen({ servers: { demo: { ...server.entry, ...fields } }, passive: true })
    return hub.toolNames()
  }
  assert.deepEqual(await withFields({ timeout: 5000, toolRules: { old: 'ask' } }), ['mcp__demo__old'])
  assert.deepEqual(await withFields({ env: { MODE: 'other' } }), [])
})

test('a damaged cache is set aside, and the server is asked again', async t => {
  const { home, cacheFile, reopen } = await cachedServer(t)
  writeFile(cacheFile(), '{"version":1,"key')
  const hub = reopen()
  await hub.settle()
  assert.deepEqual(await hub.toolNames(), ['mcp__demo__old'])
  assert.equal(readdirSync(join(home, CATALOGS)).filter(name => name.includes('damaged')).length, 1)
})

test('a prompt that stops waiting does not stop the start, and the next prompt does not wait again', async t => {
  const listing = Promise.withResolvers()
  const server = await scriptedServer(t, { on: { 'tools/list': () => listing.promise } })
  const hub = createHub(t, { servers: { slow: server.entry } })
  await until(() => server.received('tools/list').length === 1)
  await hub.request('settle', { timeoutMs: 50 })
  assert.equal((await hub.request('server', { server: 'slow' })).status, 'connecting')
  listing.resolve({ tools: [{ name: 'late' }] })
  await until(async () => (await hub.toolNames()).join() === 'mcp__slow__late')
  assert.equal(server.opened(), 1)
})

test('idleTimeout stops a server between calls, never during one', async t => {
  const slow = () => new Promise(resolve => setTimeout(resolve, 2500, 'done'))
  const server = await scriptedServer(t, { tools: { slow, quick: () => 'quick' } })
  const hub = createHub(t, { servers: { demo: { ...server.entry, idleTimeout: 1000 } } })
  assert.equal(await hub.text('mcp__demo__slow'), 'done')
  await hub.reaches('demo', 'configured')
  await until(() => server.sessions().length === 0, 'the process to end')
  assert.equal(await hub.text('mcp__demo__quick'), 'quick')
})
