/** One case at one size, in a process of its own: `node side.js CASE BYTES`. Sends its figures by IPC. */
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { createRegistry } from '../../__test__/support/registry.js'
import { startServer } from '../lib/child.js'
import { meter } from '../lib/meter.js'
import { CASES, SHAPES } from './shapes.js'

const CALLS = 3

const [name, bytes] = process.argv.slice(2)
const { shape, transport = 'http', tool = 'mcp__bench__plain', args } = CASES[name]
const command = [fileURLToPath(new URL('server.js', import.meta.url)), transport, shape, bytes]
const server = transport === 'stdio' ? undefined : await startServer(...command)
const bench = server ? { url: server.url } : { command: process.execPath, args: command }

/** The last call's images. dsh's own store would decode them, which is not our time. */
let attached = []
const services = {
  llm: { resolveModelInfo: async () => ({ inputModalities: ['text', 'image'] }) },
  attachments: { saveImage: async ({ data }) => ({ attachmentId: `image-${attached.push(data)}` }) },
}
const onDemand = tool === 'mcp_execute_tool' ? 'on' : 'off'
const host = await createRegistry({ mcp: { onDemand, mcpServers: { bench } }, services })
const agent = await host.createAgent()

let last
const idleBytes = process.memoryUsage.rss()
const figures = await meter(CALLS, async count => {
  for (let made = 0; made < count; made++) {
    attached = []
    last = await agent.call(tool, args)
  }
})

const expected = SHAPES[shape](Number(bytes))
const file = /(?:All of it is in|It is saved as) (.+) \]$/.exec(last.text)?.[1]
const got = expected.attached ? Buffer.concat(attached) : readFileSync(file)
assert.ok(got.equals(expected.attached ? Buffer.concat(expected.attached) : Buffer.from(expected.saved)), name)

process.send({ ...figures, addedBytes: figures.peakBytes - idleBytes })
await host.close()
server?.stop()
process.disconnect()
