/** A server that costs as little as it can, so that the clients are what is measured: `node server.js stdio|http`. */
import { createServer } from 'node:http'
import { createInterface } from 'node:readline'

const row = id => ({ id, name: `Item ${id}`, price: id / 4, inStock: id % 3 > 0, tags: ['red', 'large'], note: null })
const LINE = 'A line of a long log, with "quotes", a tab\tand some 中文 in it: 0123456789.\n'

const text = value => ({ content: [{ type: 'text', text: value }] })
const rows = Array.from({ length: 10_000 }, (_, id) => row(id))
const PREPARED = {
  rows: JSON.stringify({ ...text('10000 rows'), structuredContent: { rows } }),
  text: JSON.stringify(text(LINE.repeat(8e6 / Buffer.byteLength(LINE)))),
}
PREPARED.app = PREPARED.text
const inputSchema = { type: 'object', properties: { text: { type: 'string' } } }
const annotations = { readOnlyHint: true }
const tool = name => ({ name, description: name, inputSchema, annotations })
const tools = [...['echo', 'rows', 'text'].map(tool), { ...tool('app'), _meta: { ui: { resourceUri: 'ui://app' } } }]

const RESULTS = {
  initialize: ({ protocolVersion }) =>
    JSON.stringify({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'bench', version: '1' } }),
  'tools/list': () => JSON.stringify({ tools }),
  'tools/call': ({ name, arguments: args }) => PREPARED[name] ?? JSON.stringify(text(args.text)),
}

const NOT_FOUND = '"error":{"code":-32601,"message":"Method not found"}'

function answer(request) {
  const { id, method, params } = JSON.parse(request)
  if (id === undefined) return undefined
  const outcome = RESULTS[method] ? `"result":${RESULTS[method](params)}` : NOT_FOUND
  return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},${outcome}}\n`
}

if (process.argv[2] === 'stdio') {
  createInterface(process.stdin).on('line', line => process.stdout.write(answer(line) ?? ''))
} else {
  const server = createServer((request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end()
    let body = ''
    request.setEncoding('utf8').on('data', chunk => (body += chunk))
    return request.on('end', () => {
      const reply = answer(body)
      response.statusCode = reply ? 200 : 202
      response.setHeader('content-type', 'application/json').end(reply)
    })
  })
  server.listen(0, '127.0.0.1', () => process.send(`http://127.0.0.1:${server.address().port}/mcp`))
  process.on('disconnect', () => process.exit())
}
