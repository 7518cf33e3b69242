/** The plugin on dsh's real web server and tool registry, in this process. */
import { once } from 'node:events'
import { mkdirSync } from 'node:fs'
import { request } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { until } from '../support/hub.js'
import { importHost } from '../support/host.js'
import { createRegistry } from '../support/registry.js'

const { WebServer } = await importHost('dsh-host-webserver')

export const API = '/mcp-manager/api'

/** `connection` stands in for the host's login; `{}` is a host with none. The rest is `createRegistry`'s. */
export async function startApi(t, { connection = {}, services, prepare, ...options } = {}) {
  const workspaces = []
  const host = await createRegistry({
    ...options,
    services: { ...services, ...(connection && { connection }), workspaceRegistry: { list: () => workspaces } },
    async prepare(starting) {
      await starting.ctx.plugin(WebServer, { host: '127.0.0.1', port: 0 })
      await prepare?.(starting)
    },
  })
  t.after(() => host.close())
  const { port } = host.ctx.get('webServer')

  /** Not `fetch`, which does not let a caller choose the Host. */
  async function send(method, path, { body, headers } = {}) {
    const outgoing = request({ host: '127.0.0.1', port, method, path, headers, agent: false })
    outgoing.end(typeof body === 'object' ? JSON.stringify(body) : body)
    const [response] = await once(outgoing, 'response')
    // The server may close the socket while a refused body is still being sent.
    outgoing.on('error', () => {})
    const content = await text(response)
    const isJson = response.headers['content-type']?.startsWith('application/json')
    return {
      status: response.statusCode,
      headers: response.headers,
      text: content,
      body: isJson && JSON.parse(content),
    }
  }

  /** The body of a reply that must be a success. */
  async function api(method, path, body, headers) {
    const reply = await send(method, API + path, { body, headers })
    if (reply.status >= 300) throw new Error(`${method} ${path} gave ${reply.status}: ${reply.text}`)
    return reply.body
  }

  await until(async () => (await send('GET', '/mcp-manager/callback/none')).status !== 404, 'the routes')
  return {
    host,
    port,
    send,
    api,
    /** A folder that the host lists as a workspace, with this content in its file. */
    addWorkspace(title, content) {
      const path = join(host.root, title)
      mkdirSync(path)
      if (content) host.write(`${title}/.dsh/dshmm/mcp.json`, content)
      workspaces.push({ id: title, title, path })
      return path
    },
    reaches: (id, status) =>
      until(async () => {
        const { server } = await api('GET', `/servers/${id}`)
        return server.status === status && server
      }, `${id} to be ${status}`),
  }
}
