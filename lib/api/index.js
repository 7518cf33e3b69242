/** The HTTP API that the Settings page and scripts share. docs/api.md lists the routes. */

import { addingRoutes } from './adding.js'
import { mountCallback } from './callback.js'
import { changes } from './changes.js'
import { mountRoute, router } from './route.js'
import { serverRoutes } from './servers.js'
import { settingsRoutes } from './settings.js'
import { workspaceRoutes } from './workspaces.js'

/** @param {import('../plugin.js').Plugin} plugin */
export function mountApi(plugin) {
  const handler = router({
    // dsh-mcp-manager's version of this API, which scripts test for.
    'GET /ping': () => ({ ok: true, version: 4, stdio: true, workspace: true, onDemandTools: true }),
    'GET /changes': changes(plugin),
    ...settingsRoutes(plugin),
    ...addingRoutes,
    ...serverRoutes(plugin),
    ...workspaceRoutes(plugin),
  })
  mountRoute(plugin, { path: '/mcp-manager/api', handler })
  mountCallback(plugin)
}
