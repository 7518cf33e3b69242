// Makes the host's tool registry match the views.

import { hostHasResourceTools, resourceProvider } from '../host/resources.js'
import { brokerTools } from './broker.js'
import { requestResources, resourceTools } from './resources.js'
import { completeFailures, textOf } from './result.js'
import { serverTool } from './server-tool.js'

/** @import { Plugin } from '../plugin.js' */

/** @param {Plugin} plugin */
export function mountTools(plugin) {
  const { ctx, views, tools } = plugin
  completeFailures(ctx)
  views.follow({
    subject: 'registering tools',
    global: view => tools.share(registrations(plugin, view)),
    agent: (agent, view) => tools.offer(agent, view && registrations(plugin, view)),
  })

  ctx.inject(['mcpResources'], joined => {
    joined.effect(() => views.registerForEachAgent('registering resources', view => new Map(
      view.resourceServers.map(server => [server, resourceProvider(server, async (request, exec) =>
        textOf(await requestResources(plugin, server, request, exec, false)))]),
    )))
  })
}

/**
 * @param {Plugin} plugin
 * @param {import('../../types.js').View} view
 */
function registrations(plugin, { tools, broker, resourceServers }) {
  return new Map([
    ...tools.map(tool => /** @type {const} */ ([tool.name, serverTool(plugin, tool)])),
    ...broker ? brokerTools(plugin, broker) : [],
    ...resourceServers.length > 0 && !hostHasResourceTools(plugin.ctx) ? resourceTools(plugin) : [],
  ])
}
