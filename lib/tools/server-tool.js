// A server's tool in the host's registry, and the call behind it.

import { codeOf } from '../errors.js'
import { workspaceOf } from '../host/agent.js'
import { takesImages, toContent } from '../host/images.js'
import { requireApproval } from '../host/questions.js'
import { callerOf } from '../input/caller.js'
import { OUTPUT, OUTPUT_WITH_CARD, failure, success } from './result.js'

/** @import { Execution } from '../host/types.js' */
/** @import { Plugin } from '../plugin.js' */

const SHOWN_ARGUMENT_CHARACTERS = 2000

/**
 * The tokens of broker calls that the model made. A call nested in one is read by the model, not by a program.
 * @type {Set<symbol | undefined>}
 */
export const relaysForModel = new Set()

/**
 * @param {Plugin} plugin
 * @param {import('../../types.js').ToolDefinition} tool
 * @returns {import('../host/roster.js').Registration}
 */
export function serverTool(plugin, { name, description, parameters, revision, readOnly, app }) {
  return {
    revision,
    register: ctx => ctx.tools.register({
      name,
      description,
      parameters: parseSchema(parameters),
      output: app ? OUTPUT_WITH_CARD : OUTPUT,
      isConcurrencySafe: () => readOnly,
      execute: (args, exec) => callServerTool(plugin, name, args, exec),
    }),
  }
}

/**
 * @param {Plugin} plugin
 * @param {string} tool The public name.
 * @param {unknown} args
 * @param {Execution} exec
 */
export async function callServerTool(plugin, tool, args, exec) {
  const { ctx } = plugin
  const hub = plugin.requireHub()
  const forProgram = exec.parent !== undefined && !relaysForModel.has(exec.parent)
  const images = await takesImages(ctx, exec.agent)
  /** @type {import('../../types.js').CallRequest} */
  const call = {
    tool,
    // Text is what the host could not parse. The hub answers it with the shape that the tool expects.
    arguments: typeof args === 'string' ? args : JSON.stringify(args ?? {}),
    workspace: workspaceOf(exec.agent),
    output: forProgram ? (images ? 'programWithImages' : 'program') : images ? 'modelWithImages' : 'model',
  }
  const caller = callerOf(ctx, exec)

  let reply
  try {
    reply = await hub.call(call, caller)
  } catch (error) {
    if (codeOf(error) !== 'approval_required') throw error
    await requireApproval(ctx, exec, tool, approvalReason(call))
    reply = await hub.call({ ...call, approved: true }, caller)
  }

  const outcome = { content: await toContent(ctx, reply.blocks), card: reply.card }
  if (reply.isError) throw failure(exec, outcome)
  return success(exec, outcome, reply.json && JSON.parse(reply.json))
}

/** @param {import('../../types.js').CallRequest} call */
function approvalReason({ tool, arguments: text }) {
  const more = text.length - SHOWN_ARGUMENT_CHARACTERS
  const shown = more > 0 ? `${text.slice(0, SHOWN_ARGUMENT_CHARACTERS).toWellFormed()}… (${more} more characters)` : text
  return `Call ${tool} with ${shown}`
}

/**
 * A number that JSON cannot carry, such as -0, would make the host's listing of tools throw for every plugin.
 * A built-in row's schema reaches us unrepaired and may hold one.
 * @param {string} text
 */
function parseSchema(text) {
  return JSON.parse(JSON.stringify(JSON.parse(text)))
}
