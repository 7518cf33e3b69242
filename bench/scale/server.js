/** An HTTP server whose catalog the path describes: `/TOOLS/DEPTH/NAME`. Its tools return as many bytes as asked. */
import { serve } from '../lib/server.js'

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

serve('http', {
  'tools/list'(_params, path) {
    const [count, depth] = path.split('/').slice(1).map(Number)
    return JSON.stringify({ tools: Array.from({ length: count }, (_, index) => tool(index, depth)) })
  },
  'tools/call': ({ arguments: { bytes = 10 } }) =>
    `{"content":[{"type":"text","text":"${'ten bytes\\n'.repeat(bytes / 10)}"}]}`,
})
