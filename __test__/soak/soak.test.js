/**
 * Calls through the real registry while servers die, hang, cut streams and send garbage, tokens expire, the config
 * changes and the plugin reloads. `SOAK=long` runs it at full size, and `SOAK_SEED` draws other faults.
 */
import assert from 'node:assert/strict'
import { fork } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { test } from 'node:test'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { until } from '../support/hub.js'
import { descendants } from '../support/processes.js'
import { seeded } from '../support/random.js'
import { createRegistry } from '../support/registry.js'

const IS_LONG = process.env.SOAK === 'long'
const SERVERS = IS_LONG ? 50 : 11
const CALLS = IS_LONG ? 100_000 : 4000
const SEED = Number(process.env.SOAK_SEED ?? 1)
const ROUNDS = 10
const CALLERS = 24
const FAULT_RATE = 0.02
const UPSET_RATE = 0.005
const FAULTS = ['die', 'hang', 'invalid', 'cut', 'noise']
const HUNG_AFTER_MS = 60_000
/** What a leak of about a kilobyte a call would reach in the long run. */
const MEMORY_ALLOWANCE_BYTES = 64 * 2 ** 20

setFlagsFromString('--expose-gc')
const collectGarbage = runInNewContext('gc')

function startFarm(t) {
  const stdio = ['ignore', 'ignore', 'inherit', 'ipc']
  const child = fork(new URL('farm.js', import.meta.url), { execArgv: [], stdio })
  t.after(() => child.kill())
  const waiting = new Map()
  let lastId = 0
  child.on('message', ({ id, value }) => waiting.get(id)(value))
  const ask = (command, argument) => new Promise(resolve => {
    waiting.set(++lastId, resolve)
    child.send({ id: lastId, command, argument })
  })
  return { pid: child.pid, ask }
}

function resources() {
  collectGarbage()
  const count = folder => readdirSync(`/proc/self/${folder}`).length
  return { threads: count('task'), descriptors: count('fd'), memory: process.memoryUsage.rss() }
}

function withinLimit(promise, what) {
  let timer
  const hung = new Promise((_, reject) => (timer = setTimeout(() => reject(new Error(`${what} hung`)), HUNG_AFTER_MS)))
  return Promise.race([promise, hung]).finally(() => clearTimeout(timer))
}

const skip = process.platform !== 'linux' && 'it counts threads and descriptors through /proc'

test(`${CALLS} calls to ${SERVERS} unreliable servers, with seed ${SEED}`, { skip }, async t => {
  const { chance, pick } = seeded(SEED)
  const farm = startFarm(t)
  const { scripted, guarded } = await farm.ask('start', SERVERS)
  const indexes = [...scripted.keys()]
  const entries = Object.fromEntries(scripted.map((entry, index) => [`s${index}`, { ...entry, timeout: 1000 }]))
  const mcp = { onDemand: 'off', mcpServers: { ...entries, guarded } }
  const host = await createRegistry({ mcp })
  t.after(() => host.close())

  await host.ready()
  const login = JSON.parse((await host.call('mcp_auth', { action: 'login', server: 'guarded' })).text)
  assert.equal(await farm.ask('signIn', login.authorizeUrl), 200)

  let made = 0
  async function call(server, fault = 'none', signal) {
    const tool = server === 'guarded' ? 'echo' : pick(['read', 'write'])
    const token = `${tool}-${++made}`
    const args = server === 'guarded' ? { message: token } : { token, fault }
    const pending = host.call(`mcp__${server}__${tool}`, args, signal && { signal })
    const result = await withinLimit(pending, `${token} on ${server}`)
    if (!result.isError) assert.equal(result.text, token, 'a reply reached the wrong caller')
    assert.doesNotMatch(result.text, /failed unexpectedly/)
    return !result.isError
  }

  const names = Object.keys(mcp.mcpServers)
  const everyServerAnswers = () => Promise.all(names.map(name => until(() => call(name), `${name} to answer`, 120_000)))

  const upsets = [
    () => farm.ask('hangUp', pick(indexes)),
    () => farm.ask('forgetSessions', pick(indexes)),
    () => farm.ask('announceChange', pick(indexes)),
    () => farm.ask('expireTokens'),
    () => {
      const entry = entries[`s${pick(indexes)}`]
      entry[entry.url ? 'headers' : 'env'] = { Edit: String(made) }
      host.writeMcp(mcp)
    },
    () => {
      const name = `s${pick(indexes)}`
      host.writeMcp({ ...mcp, mcpServers: { ...mcp.mcpServers, [name]: { ...entries[name], enabled: false } } })
    },
  ]

  let answered = 0
  async function keepCalling(total) {
    while (made < total) {
      if (chance(UPSET_RATE)) await pick(upsets)()
      const fault = chance(FAULT_RATE) ? pick(FAULTS) : undefined
      const signal = fault === 'hang' && chance(0.7) ? AbortSignal.timeout(20) : undefined
      if (await call(pick(names), fault, signal)) answered++
      // A tool that is not registered fails without yielding, which would starve the event loop.
      else await new Promise(setImmediate)
    }
  }

  const atRest = []
  for (let round = 1; round <= ROUNDS; round++) {
    await everyServerAnswers()
    await Promise.all(Array.from({ length: CALLERS }, () => keepCalling((CALLS * round) / ROUNDS)))
    // The reload meets calls in flight.
    const inFlight = names.map(name => call(name, 'hang'))
    host.writeMcp(mcp)
    await host.unload()
    await Promise.all(inFlight)
    await until(() => descendants().every(({ pid }) => pid === farm.pid), 'every child to end')
    atRest.push(resources())
    await host.load()
  }
  await everyServerAnswers()
  await host.unload()
  await until(async () => (await farm.ask('report')).stdioSessions === 0, 'no orphan to be connected')

  const report = await farm.ask('report')
  const [warm, last] = [atRest[ROUNDS / 2 - 1], atRest.at(-1)]
  t.diagnostic(JSON.stringify({ made, answered, refreshes: report.refreshes, warm, last }))
  assert.deepEqual(report.writesRunTwice, [])
  assert.deepEqual({ logins: report.logins, refusedGrants: report.refusedGrants }, { logins: 1, refusedGrants: 0 })
  assert.ok(report.refreshes > 0, 'no token expired')
  assert.ok(answered > CALLS / 2, `only ${answered} calls were answered`)
  assert.ok(last.threads <= warm.threads + 1, 'threads grew')
  assert.ok(last.descriptors <= warm.descriptors + 1, 'descriptors grew')
  assert.ok(last.memory < warm.memory + MEMORY_ALLOWANCE_BYTES, 'memory grew')
})
