/**
 * The plugin's own settings, and everything that the page shows in one reply.
 * @import { Handler } from './route.js'
 */

import { listWorkspaces } from '../host/web.js'
import { flag } from './http.js'

/**
 * @param {import('../plugin.js').Plugin} plugin
 * @returns {Record<string, Handler>}
 */
export function settingsRoutes(plugin) {
  /** @type {Handler} */
  const settings = async ({ hub }) => {
    const { onDemand } = await hub.request('servers', {})
    const { hiddenTools } = await hub.request('cost', {})
    return { onDemandToolInjection: onDemand === 'on' || hiddenTools > 0, onDemand }
  }
  const background = () => [...plugin.warnings].map(([subject, message]) => `${subject}: ${message}`)

  return {
    'GET /state': async ({ hub, query: { workspace } }) => {
      const [overview, cost, workspaces] = await Promise.all([
        hub.request('servers', { workspace }),
        hub.request('cost', { workspace }),
        listWorkspaces(plugin.ctx),
      ])
      return { ...overview, background: background(), cost, workspaces }
    },
    'GET /problems': async ({ hub, query: { workspace } }) => {
      const { problems, warnings } = await hub.request('servers', { workspace })
      return { problems, warnings, background: background() }
    },
    'GET /settings': settings,
    'POST /settings/on-demand': async call => {
      const mode = call.body.mode ?? (flag(call.body, 'enabled') ? 'on' : 'off')
      await call.hub.request('setOnDemand', { mode })
      return settings(call)
    },
    'POST /settings/undermind': async ({ hub, body }) => {
      await hub.request('setUndermind', { settings: body.settings })
      return { ok: true }
    },
    'GET /undermind/document': ({ hub }) => hub.request('undermindDocument', {}),
    'POST /undermind/check': ({ hub, body, signal }) =>
      hub.request('checkUndermindDocument', { clientId: body.clientId }, { signal }),
  }
}
