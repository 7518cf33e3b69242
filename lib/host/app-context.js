/** Puts what Apps have shared into a step of the host's agent loop. */

import { importHostPackage } from './packages.js'

/**
 * Adds the contexts just before a message from the user, if the step has one. The conversation shows each as a row.
 * @param {{ messages?: { source?: { kind: string } }[] }} step What `agent/pre-step` has decided so far.
 * @param {() => Promise<import('../../types.js').AppContext[]>} take
 */
export async function withContext(step, take) {
  const { messages = [] } = step
  const at = messages.findIndex(message => message.source?.kind === 'user')
  const contexts = at < 0 ? [] : await take()
  const llm = contexts.length > 0 && (await importHostPackage('dsh-llm'))
  if (!llm?.createUserMessage) return step

  const added = contexts.map(({ server, text }) =>
    llm.createUserMessage({
      content: [{ type: 'text', text }],
      source: { kind: 'plugin', plugin: 'mcp-native', form: 'notice', summary: `App of ${server}` },
    }))
  return { ...step, messages: messages.toSpliced(at, 0, ...added) }
}
