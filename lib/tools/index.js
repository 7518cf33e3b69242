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
  completeFailures(ctx, exec => hintForUnknownTool(views.of(exec.agent), exec.name))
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
 * Models call a hidden tool by its own name, and go on calling one whose server has been signed out.
 * @param {import('../../types.js').View | undefined} view
 * @param {string} name
 */
function hintForUnknownTool(view, name) {
  if (!name.startsWith('mcp__') || view?.tools.some(tool => tool.name === name)) return undefined
  if (view?.broker?.readOnly[name] === undefined) return 'mcp_auth with action "status" shows how its server is doing.'
  return `Call it through mcp_execute_tool, with {"name": "${name}", "arguments": {…}}.`
}
