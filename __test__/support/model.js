// A scripted stand-in for the model endpoint. The user's message is the script:
//
//   CALL a {"x":1} && CALL b {} ;; CALL c {}
//
// " ;; " separates steps and " && " the calls inside one step. After the last step it quotes the results it was sent.

import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { json } from 'node:stream/consumers'
import { listen } from './listen.js'

const QUOTED_CHARACTERS = 1500
const SCRIPT_LIMIT_MS = 120_000

/** The answer to every request without tools: a session's title, or a server's sampling request. */
const PLAIN_REPLY = 'Scripted reply'

/** One call of a script. */
export function call(name, args = {}) {
  // Escaped, so that the arguments cannot hold a separator.
  return `CALL ${name} ${JSON.stringify(args).replaceAll('&', '\\u0026').replaceAll(';', '\\u003b')}`
}

/** A script of the given steps, each one call or an array of calls made together. */
export function script(...steps) {
  return steps.map(step => [step].flat().join(' && ')).join(' ;; ')
}

/** The names of the tools that a request offered. */
export function toolNames(request) {
  return request.tools.map(tool => tool.function.name)
}

/** The text of the tool results that a request carried for its latest script. */
export function toolResults(request) {
  return sinceScript(request.messages)
    .filter(message => message.role === 'tool')
    .map(textOf)
}

export function systemPrompt(request) {
  return request.messages
    .filter(message => message.role === 'system')
    .map(textOf)
    .join('\n')
}

export function textOf({ content }) {
  return Array.isArray(content) ? content.map(part => part.text ?? '').join('') : (content ?? '')
}

/**
 * Starts the endpoint. `requests` holds the body of each request that offered tools, and `plainRequests` the rest.
 * Set `beforeReply` to an async function of the request to act between two steps, as a person would.
 */
export async function startModel() {
  const { server, origin, close } = await listen(async (request, response) => {
    if (request.method !== 'POST' || !request.url.endsWith('/chat/completions')) return response.writeHead(404).end()
    try {
      const delta = await answer(await json(request))
      const choice = { delta, finish_reason: delta.tool_calls ? 'tool_calls' : 'stop' }
      response.writeHead(200, { 'content-type': 'text/event-stream' })
      response.end(`data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`)
    } catch (error) {
      // dsh does not retry a 400, and prints its message.
      response.writeHead(400).end(JSON.stringify({ error: { message: error.stack } }))
    }
  })

  async function answer(request) {
    if (!request.tools?.length) {
      model.plainRequests.push(request)
      return { content: PLAIN_REPLY }
    }
    model.requests.push(request)
    await model.beforeReply?.(request)
    const reply = nextStep(request)
    if (!reply.tool_calls) server.emit('answered', request)
    return reply
  }

  const model = {
    url: origin,
    requests: [],
    plainRequests: [],
    beforeReply: undefined,
    /** The last request of the next script to end. */
    finished: async () => (await once(server, 'answered', { signal: AbortSignal.timeout(SCRIPT_LIMIT_MS) }))[0],
    close,
  }
  return model
}

// The host adds user messages of its own, so the script is found by its content.
function sinceScript(messages) {
  const start = messages.findLastIndex(message => message.role === 'user' && textOf(message).startsWith('CALL '))
  return start < 0 ? [] : messages.slice(start)
}

function nextStep(request) {
  const [prompt, ...later] = sinceScript(request.messages)
  if (!prompt) return { content: 'This is a scripted model, and the message held no script.' }

  const step = textOf(prompt).split(' ;; ')[later.filter(message => message.role === 'assistant').length]
  if (!step)
    return {
      content: toolResults(request)
        .map(text => `RESULT ${text.slice(0, QUOTED_CHARACTERS)}`)
        .join('\n'),
    }
  return {
    tool_calls: step.split(' && ').map((text, index) => {
      const [, name, args] = /^CALL (\S+) ?(.*)$/s.exec(text.trim())
      return { index, id: `call_${randomUUID()}`, function: { name, arguments: args || '{}' } }
    }),
  }
}
