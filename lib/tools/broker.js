// On-demand tools: search, describe and execute stand in for tools that are not registered.

import { workspaceOf } from '../host/agent.js'
import { allowsNestedCalls, callNested } from '../host/registry.js'
import { defineJsonTool, objectArguments } from './json-tool.js'
import { OUTPUT_WITH_CARD, failure, success } from './result.js'
import { callServerTool, relaysForModel, serverTool } from './server-tool.js'

/** @import { Execution, ToolDefinition } from '../host/types.js' */
/** @import { Plugin } from '../plugin.js' */

/**
 * @param {Plugin} plugin
 * @param {import('../../types.js').Broker} broker
 * @returns {[string, import('../host/roster.js').Registration][]}
 */
export function brokerTools(plugin, { definitions }) {
  return definitions.map(({ name, description, parameters }) => [name, {
    revision: description + parameters,
    register: ctx => ctx.tools.register(define(plugin, { name, description, parameters: JSON.parse(parameters) })),
  }])
}

/**
 * @param {Plugin} plugin
 * @param {Pick<ToolDefinition, 'name' | 'description' | 'parameters'>} definition
 * @returns {ToolDefinition}
 */
function define(plugin, definition) {
  const hub = plugin.requireHub()
  switch (definition.name) {
    case 'mcp_search_tools':
      return defineJsonTool({
        ...definition,
        readOnly: true,
        run: ({ query, server, limit, offset }, { agent, signal }) => hub.request('searchTools', {
          workspace: workspaceOf(agent),
          query,
          server,
          // Models quote numbers. What is no number at all becomes null on its way.
          limit: Number(limit ?? NaN),
          offset: Number(offset),
        }, { signal }),
      })
    case 'mcp_describe_tool':
      return defineJsonTool({
        ...definition,
        readOnly: true,
        run: (args, { agent, signal }) =>
          hub.request('describeTool', { name: toolName(args), workspace: workspaceOf(agent) }, { signal }),
      })
    default:
      return {
        ...definition,
        output: OUTPUT_WITH_CARD,
        isConcurrencySafe: args => plugin.views.isReadOnly(args?.name),
        execute: (args, exec) => execute(plugin, objectArguments(definition.name, args), exec),
      }
  }
}

/**
 * @param {Plugin} plugin
 * @param {Record<string, any>} args
 * @param {Execution} exec
 */
async function execute(plugin, args, exec) {
  const { ctx, tools } = plugin
  const { agent, signal, token, parent } = exec
  const name = toolName(args)
  const inner = args.arguments ?? {}
  const tool = await plugin.requireHub().request('toolDefinition', { name, workspace: workspaceOf(agent) }, { signal })
  if (!allowsNestedCalls(ctx)) return callServerTool(plugin, tool, inner, exec)

  // Nested under its real name, the call meets other plugins' guards and approvals.
  if (parent === undefined) relaysForModel.add(token)
  const result = await tools.lend(agent, name, serverTool(plugin, tool), () => callNested(ctx, exec, name, inner))
    .finally(() => relaysForModel.delete(token))

  const { content, value, meta, error } = result
  if (!error) return success(exec, { content, card: value.mcpApp }, parent === undefined ? undefined : value)
  // The host has put its own "Error: " before the text, and will do so again.
  const images = content.filter(block => block.type !== 'text')
  throw failure(exec, { content: [{ type: 'text', text: error.message }, ...images], card: meta?.mcpApp })
}

/** @param {Record<string, any>} args */
function toolName({ name }) {
  if (typeof name === 'string') return name.trim()
  throw new Error('`name` is missing. Give the tool\'s full name, as mcp_search_tools shows it.')
}
