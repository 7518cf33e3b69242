/** An HTTP server whose catalog the path describes: `/TOOLS/DEPTH/NAME`. Its tools return as many bytes as asked. */
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

const VERBS = ['create', 'list', 'get', 'update', 'delete', 'search', 'export', 'move', 'share', 'archive']
const NOUNS = [
  'issue', 'invoice', 'calendar event', 'file', 'message', 'customer', 'build', 'photo', 'order', 'note', 'route',
]

function schema(depth) {
  const bytes = { anyOf: [{ type: 'integer' }, { type: 'null' }] }
  const properties = { id: { type: 'string', format: 'uuid' }, bytes }
  return { type: 'object', properties: depth > 1 ? { ...properties, child: schema(depth - 1) } : properties }
}

function tool(index, depth) {
  const [verb, noun] = [VERBS[index % VERBS.length], NOUNS[index % NOUNS.length]]
  const description = `Use this to ${verb} a ${noun} in collection c${index}, by its id, and get the outcome as text.`
  return { name: `${verb}_${noun.replace(' ', '_')}_${index}`, description, inputSchema: schema(depth) }
}

const RESULTS = {
  initialize: ({ protocolVersion }) =>
    ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'scale', version: '1' } }),
  'tools/list': (_, [count, depth]) => ({ tools: Array.from({ length: count }, (_item, index) => tool(index, depth)) }),
  'tools/call': ({ arguments: { bytes = 10 } }) =>
    ({ content: [{ type: 'text', text: 'ten bytes\n'.repeat(bytes / 10) }] }),
}

const server = createServer(async (request, response) => {
  if (request.method !== 'POST') return response.writeHead(405).end()
  const { id, method, params } = await json(request)
  if (id === undefined) return response.writeHead(202).end()
  const result = RESULTS[method]?.(params, request.url.split('/').slice(1).map(Number))
  const outcome = result ? { result } : { error: { code: -32601, message: 'Method not found' } }
  return response.setHeader('content-type', 'application/json').end(JSON.stringify({ jsonrpc: '2.0', id, ...outcome }))
})
server.listen(0, '127.0.0.1', () => process.send(`http://127.0.0.1:${server.address().port}`))
process.on('disconnect', () => process.exit())
