// A server's tool in the host's registry, and the call behind it.

import { codeOf } from '../errors.js'
import { workspaceOf } from '../host/agent.js'
import { takesImages, toContent } from '../host/images.js'
import { withJobForTask } from '../host/jobs.js'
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
export function serverTool(plugin, tool) {
  const { name, description, parameters, revision, readOnly, app } = tool
  return {
    revision,
    register: ctx => ctx.tools.register({
      name,
      description,
      parameters: parseSchema(parameters),
      output: app ? OUTPUT_WITH_CARD : OUTPUT,
      isConcurrencySafe: () => readOnly,
      execute: (args, exec) => callServerTool(plugin, tool, args, exec),
    }),
  }
}

/**
 * @param {Plugin} plugin
 * @param {import('../../types.js').ToolDefinition} tool
 * @param {unknown} args
 * @param {Execution} exec
 */
export async function callServerTool(plugin, { name, app }, args, exec) {
  const { ctx } = plugin
  const forProgram = exec.parent !== undefined && !relaysForModel.has(exec.parent)
  const images = await takesImages(ctx, exec.agent)
  /** @type {import('../../types.js').CallRequest} */
  const call = {
    tool: name,
    // Text is what the host could not parse. The hub answers it with the shape that the tool expects.
    arguments: typeof args === 'string' ? args : JSON.stringify(args ?? {}),
    workspace: workspaceOf(exec.agent),
    output: forProgram ? (images ? 'programWithImages' : 'program') : images ? 'modelWithImages' : 'model',
  }
  // A job delivers only text, later and to the model: of no use to a program or to a card.
  const mayBecomeJob = !forProgram && !app

  let reply
  try {
    reply = await send(plugin, call, exec, mayBecomeJob)
  } catch (error) {
    if (codeOf(error) !== 'approval_required') throw error
    await requireApproval(ctx, exec, name, approvalReason(call))
    reply = await send(plugin, { ...call, approved: true }, exec, mayBecomeJob)
  }

  const outcome = { content: await toContent(ctx, reply.blocks), card: reply.card }
  if (reply.isError) throw failure(exec, outcome)
  return success(exec, outcome, reply.json && JSON.parse(reply.json))
}

/**
 * @param {Plugin} plugin
 * @param {import('../../types.js').CallRequest} call
 * @param {Execution} exec
 * @param {boolean} mayBecomeJob
 */
function send({ ctx, requireHub }, call, exec, mayBecomeJob) {
  const caller = callerOf(ctx, exec)
  if (!mayBecomeJob || !exec.agent) return requireHub().call(call, caller)
  return withJobForTask(ctx, exec.agent, call.tool, onTask => requireHub().call(call, { ...caller, onTask }))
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
