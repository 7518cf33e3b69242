// One completion from the host's model, outside the agent's conversation.

import { createMessage } from './agent.js'

/**
 * @param {import('./types.js').Context} ctx
 * @param {import('./types.js').ModelRoute} route
 * @param {object} request
 * @param {{ role: 'user' | 'assistant', text: string }[]} request.messages
 * @param {string} [request.system]
 * @param {number} [request.maxTokens]
 * @param {number} [request.temperature]
 * @param {string[]} [request.stop]
 * @param {AbortSignal} request.signal
 */
export async function complete(ctx, route, request) {
  const sources = { user: { kind: 'user' }, assistant: { kind: 'model', ...route } }
  const messages = request.messages.map(({ role, text }) =>
    createMessage(role, [{ type: 'text', text }], sources[role]))
  let text = ''
  let truncated = false
  for await (const chunk of ctx.get('llm').stream({ ...request, ...route, messages })) {
    if (chunk.type === 'text-delta') text += chunk.text
    if (chunk.type !== 'finish') continue
    if (chunk.reason.failure) throw new Error(`The model failed: ${chunk.reason.failure.message}`)
    truncated = chunk.reason.kind === 'max-tokens'
  }
  return { text, truncated }
}
