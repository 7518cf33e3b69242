/**
 * Routes that name a workspace by `path`, and its servers by name.
 * @import { Call, Handler } from './route.js'
 */

import { listWorkspaces } from '../host/web.js'
import { flag, flatten, unflatten } from './flat.js'
import { ApiError, badRequest } from './http.js'
import { startLogin } from './servers.js'

/**
 * @param {import('../plugin.js').Plugin} plugin
 * @returns {Record<string, Handler>}
 */
export function workspaceRoutes({ ctx }) {
  /**
   * @param {Call['hub']} hub
   * @param {string[]} others paths to describe even if dsh does not list them
   */
  async function describeAll(hub, ...others) {
    const paths = new Set([...(await listWorkspaces(ctx)).map(({ path }) => path), ...others])
    return { workspaces: await Promise.all([...paths].map(path => describe(hub, path))) }
  }

  /**
   * @param {(hub: Call['hub'], workspace: string, body: Call['body']) => Promise<unknown>} change
   * @returns {Handler}
   */
  const changing =
    change =>
    async ({ hub, body: { path, ...body } }) => {
      await change(hub, requirePath(path), body)
      return describeAll(hub, path)
    }

  return {
    'GET /workspaces': ({ hub }) => describeAll(hub),
    'POST /workspaces/servers': changing((hub, workspace, body) =>
      hub.request('addServer', { workspace, ...unflatten(body) }),
    ),
    'PUT /workspaces/servers': changing(async (hub, workspace, { oldName, ...body }) =>
      hub.request('updateServer', { ...(await own(hub, workspace, oldName ?? body.name)), ...unflatten(body) }),
    ),
    'POST /workspaces/servers/delete': changing(async (hub, workspace, { name }) =>
      hub.request('removeServer', await own(hub, workspace, name)),
    ),
    'POST /workspaces/exclude': changing((hub, workspace, body) =>
      hub.request('setHidden', { workspace, server: body.server, hidden: flag(body, 'exclude') }),
    ),
    'POST /workspaces/server-state': changing((hub, workspace, body) =>
      hub.request('setEnabled', { workspace, server: body.name, enabled: flag(body, 'enabled'), inWorkspace: true }),
    ),
    'GET /workspaces/pending': async ({ hub }) => {
      const all = await listWorkspaces(ctx)
      const pending = await Promise.all(all.map(({ path }) => awaitsApproval(hub, path)))
      return { workspaces: all.filter((_, index) => pending[index]) }
    },
    'GET /workspaces/trust': ({ hub, query }) => hub.request('pendingTrust', { workspace: requirePath(query.path) }),
    'POST /workspaces/trust': changing((hub, workspace, body) =>
      hub.request('trust', { workspace, trusted: flag(body, 'trusted'), fingerprints: body.fingerprints }),
    ),
    'POST /workspaces/auth': call =>
      startLogin(call, { workspace: requirePath(call.body.path), server: call.body.name }),
  }
}

/**
 * @param {Call['hub']} hub
 * @param {string} path
 */
async function describe(hub, path) {
  const { servers, problems, exclude, disabled } = await hub.request('servers', { workspace: path })
  const ownServers = servers.filter(({ source }) => source === 'workspace')
  const trustPending = ownServers.filter(({ status }) => status === 'untrusted').map(({ name }) => name)
  const error = problems.map(problem => problem.error.message).join('\n')
  return {
    path,
    servers: ownServers.map(flatten),
    exclude,
    disabled,
    error,
    trusted: !trustPending.length,
    trustPending,
  }
}

/**
 * A workspace whose files cannot be read has nothing to approve, and must not hide the others.
 * @param {Call['hub']} hub
 * @param {string} workspace
 */
async function awaitsApproval(hub, workspace) {
  const pending = await hub.request('pendingTrust', { workspace }).catch(() => undefined)
  return !!pending?.entries.some(({ spec }) => spec.enabled !== false)
}

/**
 * Seen from a workspace, a name also finds a global server. These routes must not edit or delete that one.
 * @param {Call['hub']} hub
 * @param {string} workspace
 * @param {string} name
 */
async function own(hub, workspace, name) {
  const target = { workspace, server: name }
  // An entry too broken to describe can still be replaced or deleted.
  const found = await hub.request('server', target).catch(() => undefined)
  if (found && found.source !== 'workspace') {
    throw new ApiError(404, 'not_found', `"${name}" is not one of this workspace's servers. Use /servers/${found.id}.`)
  }
  return target
}

/**
 * Without this check, a missing path would mean the user's own file.
 * @param {unknown} path
 */
function requirePath(path) {
  if (typeof path !== 'string' || !path) throw badRequest(`"path" is missing. Give the workspace's full path.`)
  return path
}
