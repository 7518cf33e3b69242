// Run by disk.test.js, where it may mount file systems.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, describe, test } from 'node:test'
import { signIn, startOAuthServer } from '../fixtures/oauth-server.js'
import { scriptedServer } from '../fixtures/scripted/index.js'
import { createHub, scratchFolder, writeFile } from '../support/hub.js'

const FAULTS = {
  'a full disk': {
    reason: /No space left on device.*Free some disk space/,
    begin: home => assert.throws(() => writeFileSync(join(home, 'filler'), Buffer.alloc(2 ** 21)), { code: 'ENOSPC' }),
    end: home => rmSync(join(home, 'filler')),
  },
  'a read-only home': {
    reason: /Read-only file system.*Give your user access/,
    begin: home => execFileSync('mount', ['-o', 'remount,bind,ro', home]),
    end: home => execFileSync('mount', ['-o', 'remount,bind,rw', home]),
  },
}

const homes = []
after(() => execFileSync('umount', ['--lazy', ...homes]))

function smallHome(mcpServers) {
  const home = scratchFolder()
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=1m', 'home', home])
  homes.push(home)
  writeFile(join(home, 'mcp.json'), { mcpServers })
  return home
}

/** Every file that has contents. An empty lock file may come and stay. */
function contents(home) {
  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter(entry => entry.isFile())
  const paths = files.filter(file => !/^filler$|\.lock$/.test(file.name)).map(file => join(file.parentPath, file.name))
  return Object.fromEntries(paths.map(path => [path, readFileSync(path, 'utf8')]))
}

for (const [name, fault] of Object.entries(FAULTS)) {
  describe(name, () => {
    test('stops no server, and refuses an edit whole', async t => {
      const { entry } = await scriptedServer(t)
      const home = smallHome({ demo: entry })
      const before = contents(home)
      fault.begin(home)
      const hub = createHub(t, { home })
      await hub.settle()
      assert.equal(await hub.text('mcp__demo__echo', { text: 'hi' }), '{"text":"hi"}')

      const spec = { url: 'http://127.0.0.1/', enabled: false }
      const add = token => hub.request('addServer', { name: 'new', spec, token })
      await assert.rejects(add(), { code: 'storage', message: fault.reason })
      await assert.rejects(add('a-pasted-token'), { code: 'storage', message: fault.reason })
      assert.deepEqual(contents(home), before)
      fault.end(home)
      await add('a-pasted-token')
    })

    test('still gives a preview of a result that is too long', async t => {
      const { entry } = await scriptedServer(t, { tools: { long: () => 'line\n'.repeat(100_000) } })
      const home = smallHome({ demo: entry })
      fault.begin(home)
      const hub = createHub(t, { home })
      await hub.settle()
      const text = await hub.text('mcp__demo__long')
      assert.match(text, /line\nline\n/)
      assert.match(text, fault.reason)
    })

    test('costs no login when a rotating token is due', async t => {
      const provider = await startOAuthServer({ rotate: true })
      t.after(() => provider.close())
      const home = smallHome({ demo: { url: provider.url } })
      const hub = createHub(t, { home })
      await signIn((await hub.request('login', { server: 'demo' })).authorizeUrl)
      await hub.reaches('demo', 'connected')

      fault.begin(home)
      await provider.expireTokens()
      const during = await hub.text('mcp__demo__whoami').catch(error => error.message)
      if (during !== 'alice') assert.match(during, fault.reason)
      fault.end(home)
      assert.equal(await hub.text('mcp__demo__whoami'), 'alice')

      await hub.dispose()
      await provider.expireTokens()
      const restarted = createHub(t, { home })
      await restarted.settle()
      assert.equal(await restarted.text('mcp__demo__whoami'), 'alice')
      assert.deepEqual([provider.counts.logins, provider.counts.refusedGrants], [1, 0])
    })
  })
}
