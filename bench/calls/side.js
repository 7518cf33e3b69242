/** One client on one workload, in a process of its own: `node side.js SIDE WORKLOAD URL`. Sends its figures by IPC. */
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { scratchFolder, until, writeFile } from '../../__test__/support/hub.js'
import { importHost } from '../../__test__/support/host.js'
import { bareHost } from '../lib/host.js'
import { meter } from '../lib/meter.js'
import { WORKLOADS } from './workloads.js'

const [side, workload, url] = process.argv.slice(2)
const { transport, tool, warmUp, calls, atOnce = 1, program } = WORKLOADS[workload]
const name = `mcp__bench__${tool}`
const entry = transport === 'http'
  ? { url }
  : { command: process.execPath, args: [fileURLToPath(new URL('server.js', import.meta.url)), 'stdio'] }

const home = scratchFolder()
const ctx = await bareHost(home)

const SIDES = {
  floor: () => ctx.tools.register({
    name,
    description: 'Does nothing',
    parameters: { type: 'object' },
    output: { schema: {}, render: (_args, text) => [{ type: 'text', text }] },
    execute: async args => args.text,
  }),
  'built-in': async () => ctx.plugin(await importHost('dsh-mcp-client'), {
    ...entry,
    transport: transport === 'http' ? 'streamable-http' : 'stdio',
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
  const text = `call ${++made}`
  const request = { callId: text, name, arguments: { text }, signal: new AbortController().signal }
  const result = await ctx.tools.execute(program ? { ...request, parent: Symbol('program') } : request)
  if (result.isError || (tool === 'echo' && result.content[0].text !== text)) throw new Error(JSON.stringify(result))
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
