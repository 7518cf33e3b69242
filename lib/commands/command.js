import { messageOf } from '../errors.js'

/** @typedef {{ agent: import('../host/types.js').Agent, rawInput: string, signal: AbortSignal }} Invocation */

/**
 * A slash command for the host's `commands` service.
 * @param {object} command
 * @param {string} command.name
 * @param {string} command.description
 * @param {string} command.hint What may follow the name, if anything.
 * @param {(invocation: Invocation) => Promise<string>} command.run Gives the text to show, or throws it.
 */
export function defineCommand({ name, description, hint, run }) {
  return {
    name,
    description,
    ...hint && { input: { hint } },
    /** @param {Invocation} invocation */
    handler: invocation => run(invocation).then(
      text => ({ kind: 'success', text }),
      error => ({ kind: 'error', text: messageOf(error) }),
    ),
  }
}
