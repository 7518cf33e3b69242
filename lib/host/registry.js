// The parts of the tool registry that differ between hosts.

import { quietly } from './roster.js'

/** @typedef {import('./types.js').Context} Context */
/** @typedef {import('./types.js').Execution} Execution */

/** @type {import('./types.js').ToolDefinition} */
const PROBE = {
  name: 'mcp_native_probe',
  description: '',
  parameters: { type: 'object' },
  output: { schema: {}, render: () => [] },
  execute: async () => null,
}

/**
 * The names of the tools that every agent inherits.
 * @param {Context} ctx
 */
export function globalToolNames({ tools }) {
  try {
    return (tools.schemas?.() ?? tools.getAll?.() ?? []).map(tool => tool.name)
  } catch {
    // One bad definition, anybody's, makes the listing throw. A clash then shows when we register.
    return []
  }
}

/**
 * Whether one tool may call another. From 0.2.2 `execute` takes batches, and only of the tools declared for the step.
 * @param {Context} ctx
 */
export function allowsNestedCalls({ tools }) {
  return typeof tools.schemas === 'function' && !('selectExecutor' in tools)
}

/**
 * Runs a registered tool through the host's whole pipeline, as a part of the call `outer`.
 * @param {Context} ctx
 * @param {Execution} outer
 * @param {string} name
 * @param {unknown} args
 * @returns {Promise<import('./types.js').ToolResult>}
 */
export async function callNested(ctx, outer, name, args) {
  const { callId, rootCallId, agent, token, signal } = outer
  const input = { callId: `${callId}:mcp`, rootCallId, name, arguments: args, agent, parent: token, signal }
  const result = await ctx.tools.execute(input)
  for (const context of result.additionalContexts ?? []) outer.deferContext(context)
  return result
}

/**
 * Whether a global tool of this name gets through the agent's restrictions, as a sub-agent may have. The host does not
 * show them and exempts the agent's own scope, so we try it. Without a name, this tells that there is no allow-list.
 * @param {Context} ctx
 * @param {import('./types.js').Agent} agent
 * @param {string} name
 */
export function inherits({ tools }, agent, name = PROBE.name) {
  // Where `schemas` is gone, an agent in Code mode is said to have `run_code` alone, whatever its programs may call.
  if (!tools.get || (!tools.schemas && tools.get('run_code', agent))) return true
  const dispose = tools.get(name) ? undefined : quietly(() => tools.register({ ...PROBE, name }))
  try {
    return tools.get(name, agent) !== undefined
  } finally {
    if (dispose) quietly(dispose)
  }
}
