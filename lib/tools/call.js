// One call of a server's tool, from the registry to the hub and back.

import { codeOf } from '../errors.js'
import { workspaceOf } from '../host/agent.js'
import { argumentText } from '../host/arguments.js'
import { takesImages, toContent } from '../host/images.js'
import { withJobForTask } from '../host/jobs.js'
import { requireApproval } from '../host/questions.js'
import { callerOf } from '../input/caller.js'
import { failure, success } from './result.js'

/** @import { Execution } from '../host/types.js' */
/** @import { Plugin } from '../plugin.js' */

/** The first 2000 characters, none of them cut in half. */
const SHOWN_ARGUMENTS = /^.{0,2000}/su

/**
 * The tokens of broker calls that the model made. A call nested in one is read by the model, not by a program.
 * @type {Set<symbol | undefined>}
 */
export const relaysForModel = new Set()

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
    arguments: argumentText(args, exec),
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
  const [shown] = /** @type {string[]} */ (SHOWN_ARGUMENTS.exec(text))
  const more = text.length - shown.length
  return `Call ${tool} with ${shown}${more > 0 ? `… (${more} more characters)` : ''}`
}
