import assert from 'node:assert/strict'
import { chmodSync, existsSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { describe, test } from 'node:test'
import { WINDOWS } from '../../scripts/lib/run.js'
import { observedServer } from '../fixtures/process-tree/index.js'
import { createHub, scratchFolder, until, writeFile } from '../support/hub.js'

const unixOnly = { skip: WINDOWS && 'Windows has no login shell or execute bit' }

function writeProgram(path, text) {
  writeFile(path, text)
  chmodSync(path, 0o755)
  return path
}

/** A folder with a `runner` that passes its arguments to Node, laid out as npm lays out `npx`. */
function runnerFolder() {
  const folder = join(scratchFolder(), 'folder with spaces')
  writeProgram(join(folder, 'runner'), `#!/bin/sh\nexec "${process.execPath}" "$@"\n`)
  writeFile(join(folder, 'runner.cmd'), `@"${process.execPath}" %*\r\n`)
  return folder
}

/** A shell that greets, notes that it was asked, and puts `folder` on PATH, as a version manager's set-up does. */
function loginShell(folder) {
  const asked = join(scratchFolder(), 'asked')
  const text = `#!/bin/sh\nprintf Welcome\n: > "${asked}"\nPATH="${folder}:$PATH" exec /bin/sh -c "$4"\n`
  return { SHELL: writeProgram(join(scratchFolder(), 'shell'), text), wasAsked: () => existsSync(asked) }
}

async function launch(t, fields, childEnv) {
  const server = await observedServer(t, 'polite')
  const entry = { ...server.entry, ...fields, args: [...server.entry.args, ...(fields.args ?? [])] }
  const hub = createHub(t, { servers: { demo: entry }, childEnv: { SystemRoot: process.env.SystemRoot, ...childEnv } })
  await hub.reaches('demo', 'connected')
  return until(() => server.member('polite'))
}

async function failure(t, entry, options) {
  const hub = createHub(t, { servers: { demo: entry }, ...options })
  return { hub, ...(await hub.reaches('demo', 'error')).error }
}

describe('starting a server', { concurrency: true }, () => {
  test('finds a shim by its bare name and keeps every argument literal', async t => {
    const args = ['two words', 'a&b|c>d', '$(id);*', '', 'back\\slash\\', '论文', '"quoted"', '%PATH%', '50%']
    const child = await launch(t, { command: 'runner', args }, { PATH: runnerFolder() })
    assert.deepEqual(child.args, args)
  })

  test("gives the base environment and the entry's, and nothing of the host's own", async t => {
    process.env.HOST_ONLY = 'secret'
    const cwd = scratchFolder()
    const child = await launch(t, { env: { BOTH: 'entry' }, cwd }, { BASE: 'base', BOTH: 'base' })
    assert.deepEqual([child.env.BASE, child.env.BOTH, child.env.HOST_ONLY], ['base', 'entry', undefined])
    assert.equal(child.cwd, cwd)
    assert.ok(child.env.PATH.split(delimiter).includes(dirname(process.execPath)), "the program's folder is on PATH")
  })

  test('looks on the login PATH for a missing command, and hands that PATH on', unixOnly, async t => {
    const folder = runnerFolder()
    const { SHELL } = loginShell(folder)
    const child = await launch(t, { command: 'runner' }, { PATH: scratchFolder(), SHELL })
    assert.equal(child.env.PATH.split(delimiter)[0], folder)
  })

  test('adds the login PATH to the bare one that a desktop gives', unixOnly, async t => {
    const folder = runnerFolder()
    const child = await launch(t, {}, { PATH: '/usr/bin:/bin', SHELL: loginShell(folder).SHELL })
    assert.equal(child.env.PATH.split(delimiter)[0], folder)
  })

  test('runs no login shell when PATH has the command', unixOnly, async t => {
    const { SHELL, wasAsked } = loginShell(scratchFolder())
    await launch(t, { command: 'runner' }, { PATH: runnerFolder(), SHELL })
    assert.equal(wasAsked(), false)
  })

  test('names a missing command and where it was sought', async t => {
    const PATH = scratchFolder()
    const { code, message } = await failure(t, { command: 'no-such-server' }, { childEnv: { PATH } })
    assert.equal(code, 'spawn_failed')
    assert.match(message, /`no-such-server` was not found/)
    assert.ok(message.includes(PATH), message)
  })

  test('tells a missing working directory from a missing command', async t => {
    const cwd = join(scratchFolder(), 'gone')
    const { message } = await failure(t, { command: process.execPath, cwd })
    assert.ok(message.includes(`working directory ${cwd} is missing`), message)
  })

  test('says when a file cannot be executed, or lacks its interpreter', unixOnly, async t => {
    const command = join(scratchFolder(), 'server.js')
    writeFile(command, '')
    assert.match((await failure(t, { command })).message, /server\.js is not executable/)
    writeProgram(command, '#!/no/such/interpreter\n')
    assert.match((await failure(t, { command })).message, /Install the interpreter/)
  })

  test('reports the exit code and the end of a flood of stderr, without its secrets', async t => {
    const program = `
      process.stderr.write('noise\\n'.repeat(20_000) + 'x'.repeat(5e6) + '\\nbad key ' + process.env.API_KEY + '\\n')
      process.exitCode = 3`
    const entry = { command: process.execPath, args: ['-e', program], env: { API_KEY: 'hunter2-hunter2' } }
    const { hub, message } = await failure(t, entry)
    assert.match(message, /exited with code 3.*bad key \[redacted\]/s)
    assert.ok(message.length < 10_000)
    const log = JSON.stringify(await hub.request('logs', { server: 'demo' }))
    assert.ok(log.length < 500_000 && !log.includes('hunter2'))
  })
})
