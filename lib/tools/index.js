// Makes the host's tool registry match the views.

import { keepWrittenArguments } from '../host/arguments.js'
import { resourceProvider } from '../host/resources.js'
import { lazy } from '../lazy.js'
import { toolsOf } from './definitions.js'
import { completeFailures } from './result.js'

const resourceText = lazy(async () => (await import('./resources.js')).resourceText)

/** @param {import('../plugin.js').Plugin} plugin */
export function mountTools(plugin) {
  const { ctx, views, tools } = plugin
  keepWrittenArguments(ctx)
  completeFailures(ctx, exec => hintForHiddenTool(views.of(exec.agent), exec.name))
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

/**
 * A model that has found a tool often calls it by its own name, and the host knows no such tool.
 * @param {import('../../types.js').View | undefined} view
 * @param {string} name
 */
function hintForHiddenTool(view, name) {
  if (!view?.broker || !Object.hasOwn(view.broker.readOnly, name)) return undefined
  if (view.tools.some(tool => tool.name === name)) return undefined
  return `Call it through mcp_execute_tool, with {"name": "${name}", "arguments": {…}}.`
}
