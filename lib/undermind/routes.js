// The routes of dsh-plugin-undermind, with its envelope and its statuses.

import { mountRoute, router } from '../api/route.js'
import { document, login, logout, retry, status } from './actions.js'

/** @import { ApiError } from '../api/http.js' */

/** @type {Record<string, number | undefined>} */
const STATUS_OF_CODE = { not_authorized: 401, expired_no_refresh: 401 }

const dispatch = router({
  'GET /status': ({ hub }) => status(hub),
  'GET /tools': ({ hub }) => retry(hub),
  'POST /tools': ({ hub }) => retry(hub),
  'POST /login': ({ hub, body }) => login(hub, body.redirectUrl),
  'POST /logout': ({ hub }) => logout(hub),
  'GET /client-metadata': ({ hub }) => document(hub),
})

/** @param {import('../plugin.js').Plugin} plugin */
export function mountUndermindRoutes(plugin) {
  return mountRoute(plugin, {
    path: '/dsh-undermind/api',
    loopbackOnly: true,
    handler: async call => ({ ok: true, data: await dispatch(call) }),
    failure,
  })
}

/** @param {ApiError} error */
function failure({ status: usual, code, message }) {
  return { status: STATUS_OF_CODE[code] ?? usual, body: { ok: false, error: { code, message } } }
}
