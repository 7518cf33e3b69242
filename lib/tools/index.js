// Makes the host's tool registry match the views.

import { resourceProvider } from '../host/resources.js'
import { lazy } from '../lazy.js'
import { toolsOf } from './definitions.js'
import { completeFailures } from './result.js'

const resourceText = lazy(async () => (await import('./resources.js')).resourceText)

/** @param {import('../plugin.js').Plugin} plugin */
export function mountTools(plugin) {
  const { ctx, views, tools } = plugin
  completeFailures(ctx)
  views.follow({
    subject: 'registering tools',
    global: view => tools.share(toolsOf(plugin, view)),
    agent: (agent, view) => tools.offer(agent, view && toolsOf(plugin, view)),
  })

  /** @param {string} server */
  const provider = server => resourceProvider(server, (request, exec) => resourceText(plugin, server, request, exec))
  ctx.inject(['mcpResources'], joined => {
    joined.effect(() => views.registerForEachAgent('registering resources', view =>
      new Map(view.resourceServers.map(server => [server, provider(server)]))))
  })
}
