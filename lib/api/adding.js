/**
 * Adding servers from pasted text, and from other clients' files.
 * @import { Handler } from './route.js'
 */

import { ApiError } from './http.js'

/** @type {Record<string, Handler>} */
export const addingRoutes = {
  // Pasted text may hold keys, so the entries themselves are never sent back.
  'POST /paste/preview': async ({ hub, body }) => {
    const { servers, problems } = await hub.request('parseServers', { text: body.text })
    return {
      servers: servers.map(({ name, spec, notes }) => ({ name, kind: spec.url ? 'remote' : 'local', notes })),
      problems: problems.map(({ message }) => message),
    }
  },

  'POST /paste': async ({ hub, query, body }) => {
    const { servers, problems } = await hub.request('parseServers', { text: body.text })
    const added = []
    /** @type {{ index?: number, error: string }[]} */
    const failed = problems.map(({ message }) => ({ error: message }))
    for (const [index, { name, spec }] of servers.entries()) {
      const chosen = body.names?.[index]
      if (chosen === null) continue
      try {
        const server = await hub.request('addServer', { workspace: query.workspace, name: chosen ?? name, spec })
        added.push({ index, id: server.id, name: server.name })
      } catch (error) {
        failed.push({ index, error: ApiError.from(error).message })
      }
    }
    return { added, failed }
  },

  'GET /imports': ({ hub, query }) => hub.request('findImports', { workspace: query.workspace }),
  'POST /imports': ({ hub, query, body }) => hub.request('import', { workspace: query.workspace, select: body.select }),
}
