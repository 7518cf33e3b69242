/** An MCP server that costs as little as it can, so that the clients are what is measured. */
import { createServer } from 'node:http'
import { createInterface } from 'node:readline'

const NOT_FOUND = '"error":{"code":-32601,"message":"Method not found"}'

/**
 * `transport` is `stdio`, `http` or `events`; the last two send their address by IPC. `results` gives each method's
 * result from its params and the request's path, as JSON text or its bytes.
 */
export function serve(transport, results, capabilities = {}) {
  const serverInfo = { name: 'bench', version: '1' }
  const initialize = ({ protocolVersion }) =>
    JSON.stringify({ protocolVersion, capabilities: { tools: {}, ...capabilities }, serverInfo })
  const methods = { initialize, ...results }

  /** The pieces of the reply. A notification has none. */
  function answer(request, path) {
    const { id, method, params } = JSON.parse(request)
    if (id === undefined) return []
    const opening = `{"jsonrpc":"2.0","id":${JSON.stringify(id)},`
    const result = methods[method]?.(params, path)
    if (Buffer.isBuffer(result)) return [`${opening}"result":`, result, '}\n']
    return [`${opening}${result ? `"result":${result}` : NOT_FOUND}}\n`]
  }

  if (transport === 'stdio') {
    createInterface(process.stdin).on('line', line => answer(line).forEach(piece => process.stdout.write(piece)))
  } else {
    listen(answer, transport === 'events')
  }
}

function listen(answer, asEvents) {
  const server = createServer((request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end()
    let body = ''
    request.setEncoding('utf8').on('data', chunk => (body += chunk))
    return request.on('end', () => {
      const reply = answer(body, request.url)
      const pieces = asEvents && reply.length > 0 ? ['data: ', ...reply, '\n'] : reply
      response.statusCode = reply.length > 0 ? 200 : 202
      response.setHeader('content-type', asEvents ? 'text/event-stream' : 'application/json')
      for (const piece of pieces.slice(0, -1)) response.write(piece)
      response.end(pieces.at(-1))
    })
  })
  server.listen(0, '127.0.0.1', () => process.send(`http://127.0.0.1:${server.address().port}`))
  process.on('disconnect', () => process.exit())
}
