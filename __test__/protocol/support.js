/** A hub with one scripted server, named `demo`. */
import assert from 'node:assert/strict'
import { scriptedServer } from '../fixtures/scripted/index.js'
import { createHub } from '../support/hub.js'

/** Every transport, in every era that has it. */
export const DIALECTS = [
  { transport: 'stdio', era: 'legacy' },
  { transport: 'stdio', era: 'modern' },
  { transport: 'http', era: 'legacy' },
  { transport: 'http', era: 'modern' },
  { transport: 'sse', era: 'legacy' },
]

export const named = ({ transport, era }) => `${era} ${transport}`

/** `entry` adds fields to the server's entry; other options go to the hub. Nothing is waited for. */
export async function setUp(t, script, { entry, ...options } = {}) {
  const server = await scriptedServer(t, script)
  const hub = createHub(t, { servers: { demo: { ...server.entry, ...entry } }, ...options })
  return { server, ...asDemo(hub) }
}

/** Short ways to ask a hub about its server `demo`. */
export function asDemo(hub) {
  return {
    hub,
    call: (tool, args, context) => hub.text(`mcp__demo__${tool}`, args, context),
    ask: (operation, input, context) => hub.request(operation, { server: 'demo', ...input }, context),
    log: async () => (await hub.request('logs', { server: 'demo' })).map(step => step.detail).join('\n'),
  }
}

export async function connect(t, script, options) {
  const setup = await setUp(t, script, options)
  await setup.hub.reaches('demo', 'connected')
  return setup
}

/** The error that stands in the way of connecting. */
export async function failureOf(t, script, options) {
  const setup = await setUp(t, script, { passive: true, ...options })
  const { error } = await setup.ask('retry')
  assert.ok(error, 'It connected.')
  return { ...setup, error }
}

/** A promise with its `resolve` on it as `open`, for a handler to wait on until the test lets it go. */
export function gate() {
  let open
  return Object.assign(new Promise(resolve => (open = resolve)), { open })
}

export function sendJson(response, status, body) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
  return true
}

export const errorBody = (code, message, data) => ({ jsonrpc: '2.0', id: null, error: { code, message, data } })

export const textOf = ({ blocks }) => blocks.map(block => block.text).join('\n')
