/** One client on one workload, in its own process: `node side.js SIDE WORKLOAD ENTRY`. Sends its figures by IPC. */
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { scratchFolder, until, writeFile } from '../../__test__/support/hub.js'
import { importHost } from '../../__test__/support/host.js'
import { bareHost } from '../lib/host.js'
import { meter } from '../lib/meter.js'
import { WORKLOADS } from './workloads.js'

const [side, workload, entryJson] = process.argv.slice(2)
const { tool, warmUp, calls, atOnce = 1, program, padding = 0 } = WORKLOADS[workload]
const name = `mcp__bench__${tool}`
const entry = JSON.parse(entryJson)
const lines = 'A line of a "file".\n'.repeat(padding)

const home = scratchFolder()
const ctx = await bareHost(home)
const options = { provider: 'bench', model: 'bench' }
const agent = { id: 'bench', options, session: { header: { cwd: scratchFolder() }, requestHeader: () => undefined } }

const SIDES = {
  floor: () => ctx.tools.register({
    name,
    description: 'Does nothing',
    parameters: { type: 'object' },
    output: { schema: {}, render: (_args, text) => [{ type: 'text', text }] },
    execute: async args => args.message.slice(0, 100),
  }),
  'built-in': async () => ctx.plugin(await importHost('dsh-mcp-client'), {
    ...entry,
    transport: entry.url ? 'streamable-http' : 'stdio',
    serverName: 'bench',
    failOnStartupError: true,
  }),
  async native() {
    writeFile(join(home, 'mcp.json'), { mcpServers: { bench: entry } })
    await ctx.plugin(await import('../../lib/index.js'), { undermind: false })
  },
}

let made = 0
async function call() {
  const callId = `call ${++made}`
  const request = { callId, name, arguments: { message: callId + lines }, agent, signal: new AbortController().signal }
  const result = await ctx.tools.execute(program ? { ...request, parent: Symbol('program') } : request)
  const isWrong = tool === 'echo' && !result.content[0].text.endsWith(callId)
  const lacksCard = tool === 'app' && side === 'native' && !result.meta?.mcpApp
  if (result.isError || isWrong || lacksCard) throw new Error(JSON.stringify(result))
  return result
}

async function run(count) {
  const end = made + count
  const keepCalling = async () => {
    while (made < end) await call()
  }
  await Promise.all(Array.from({ length: atOnce }, keepCalling))
}

/** The data that reached the caller: in the value, or in the file that the preview names. */
function delivered({ content, value }) {
  if (value.structuredContent) return JSON.stringify(value.structuredContent)
  const file = /All of it is in (.+) \]$/.exec(content.at(-1).text)?.[1]
  const text = file ? readFileSync(file, 'utf8') : content[0].text
  return tool === 'rows' ? text.slice(text.indexOf('{')) : text
}

await SIDES[side]()
await until(() => ctx.tools.get(name), 'the tool to be registered')
await run(warmUp)
const figures = await meter(calls, run)
process.send({ ...figures, data: createHash('sha256').update(delivered(await call())).digest('hex') })
await ctx.fiber.dispose()
process.disconnect()
