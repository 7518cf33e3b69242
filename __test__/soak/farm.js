/**
 * The soak's servers, in a process of their own so that the plugin's memory and descriptors can be measured alone.
 * A call names the fault that it meets, and the farm counts how often each call ran.
 */
import { signIn, startOAuthServer } from '../fixtures/oauth-server.js'
import { SILENCE, scriptedServer } from '../fixtures/scripted/index.js'

const KINDS = [
  { transport: 'stdio' },
  { transport: 'http' },
  { transport: 'sse' },
  { transport: 'stdio', era: 'modern' },
  { transport: 'http', era: 'modern' },
]

const NOISE = ['Ready!', '{"level":"info"}', '{"jsonrpc":"2.0","id":999999999,"result":{}}']

const FAULTS = {
  die: exchange => exchange.hangUp(),
  hang: () => SILENCE,
  invalid: exchange => exchange.replyRaw('{"content":NaN}'),
  cut(exchange) {
    exchange.progress({ progress: 1 })
    return new Promise(resolve => setTimeout(() => resolve(exchange.hangUp()), 5))
  },
  noise(exchange) {
    for (const line of NOISE) exchange.write(line)
  },
}

const runs = new Map()

async function run({ token, fault }, exchange) {
  runs.set(token, (runs.get(token) ?? 0) + 1)
  return (runs.get(token) === 1 && (await FAULTS[fault]?.(exchange))) || token
}

const tools = { write: run, read: { annotations: { readOnlyHint: true }, run } }
const scripted = []
let guarded

const commands = {
  async start(count) {
    for (let index = 0; index < count - 1; index++) {
      scripted.push(await scriptedServer({ after() {} }, { ...KINDS[index % KINDS.length], tools }))
    }
    guarded = await startOAuthServer({ rotate: true })
    return { scripted: scripted.map(server => server.entry), guarded: { url: guarded.url } }
  },
  signIn: url => signIn(url).then(({ status }) => status),
  expireTokens: () => guarded.expireTokens(),
  hangUp: index => scripted[index].hangUp(),
  forgetSessions: index => scripted[index].script.transport !== 'stdio' && scripted[index].forgetSessions(),
  announceChange: index => scripted[index].sessions().filter(session => session.channel).forEach(session => {
    session.notify('notifications/tools/list_changed')
  }),
  report() {
    const runTwice = [...runs.keys()].filter(token => runs.get(token) > 1)
    const overStdio = scripted.filter(server => server.script.transport === 'stdio')
    return {
      writesRunTwice: runTwice.filter(token => token.startsWith('write')),
      stdioSessions: overStdio.flatMap(server => server.sessions()).length,
      ...guarded.counts,
    }
  },
}

process.on('message', async ({ id, command, argument }) => {
  process.send({ id, value: await commands[command](argument) })
})
process.on('disconnect', () => process.exit())
