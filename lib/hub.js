/**
 * The native hub with typed methods, errors and callbacks. The plugin, the HTTP API and the CLI all go through it.
 * @import { CallReply, CallRequest, Failure, HubEvent, HubOptions, Operations, Progress, Question } from '../types.js'
 */
import { AsyncResource } from 'node:async_hooks'
import { loadNative } from './native.js'
import { Vigil } from './vigil.js'

/**
 * @typedef {object} HubListeners
 * @property {() => void} [onChange] A view or a status may differ now.
 * @property {(names: string[]) => Promise<Record<string, string>>} [variables] Looks in the host's credential store.
 */

/**
 * Resolves to the MCP result of a server's request, or to `null` when nobody can answer.
 * @typedef {(server: string, params: any, signal: AbortSignal) => Promise<unknown>} InputHandler
 */

/**
 * @typedef {object} RequestContext
 * @property {AbortSignal} [signal]
 * @property {string} [agent] The id of the agent that asks.
 * @property {(progress: Progress) => void} [onProgress]
 * @property {(cancel: () => void) => void} [onTask] The server has made the call a task, so it may take long.
 * @property {InputHandler} [elicit]
 * @property {InputHandler} [sample]
 * @property {() => Promise<boolean>} [takesImages] Asked when a result may hold one. Otherwise images go to files.
 */

/** @type {RequestContext} */
const NO_CONTEXT = {}
const DAY_MS = 86_400_000

export class HubError extends Error {
  /** @param {Failure} failure */
  constructor({ code, message, field }) {
    super(message)
    this.name = 'HubError'
    this.code = code
    this.field = field
  }
}

/**
 * @param {HubOptions} options
 * @param {HubListeners} [listeners]
 */
export function openHub(options, listeners = {}) {
  return new Hub(options, listeners)
}

export class Hub {
  #native
  #listeners
  // Unbound, an event would run in the context of whichever agent's request began the watch.
  #vigil = new Vigil(AsyncResource.bind(() => this.#collect()))
  /** Holds the process open while a reply is due. */
  #keepAlive
  #lastId = 0
  /** @type {Promise<unknown> | undefined} */
  #disposal
  /** @type {Map<number, { context: RequestContext, resolve(reply: [string, Uint8Array[]]): void }>} */
  #requests = new Map()
  /** @type {Map<number, AbortController>} */
  #questions = new Map()

  /**
   * @param {HubOptions} options
   * @param {HubListeners} listeners
   */
  constructor(options, listeners) {
    const { NativeHub } = loadNative()
    this.#listeners = listeners
    this.#native = new NativeHub(encode(options), () => this.#vigil.lookSoon())
    this.#keepAlive = setInterval(() => {}, DAY_MS).unref()
  }

  /**
   * @template {keyof Operations} Name
   * @param {Name} operation
   * @param {Operations[Name]['input']} input
   * @param {RequestContext} [context]
   * @returns {Promise<Operations[Name]['output']>}
   */
  async request(operation, input, context = NO_CONTEXT) {
    const { signal, agent } = context
    if (signal?.aborted || this.#disposal) {
      throw new HubError({ code: 'cancelled', message: 'The request was cancelled.' })
    }
    const id = this.#nextId()
    this.#native.request(id, operation, encode(input), agent)
    const cancel = () => this.#native.cancel(id)
    signal?.addEventListener('abort', cancel)
    const beganAt = this.#vigil.begin(operation)
    const [json, buffers] = await this.#replyTo(id, context)
    this.#vigil.end(operation, beganAt)
    signal?.removeEventListener('abort', cancel)
    const reply = decode(json, buffers)
    if (reply.Err) throw new HubError(reply.Err)
    return reply.Ok
  }

  /**
   * @param {CallRequest} call
   * @param {RequestContext} [context]
   * @returns {Promise<CallReply>}
   */
  call(call, context) {
    return this.request('call', call, context)
  }

  async dispose() {
    await (this.#disposal ??= this.#shutDown())
  }

  async #shutDown() {
    for (const question of this.#questions.values()) question.abort()
    const id = this.#nextId()
    this.#native.dispose(id)
    await this.#replyTo(id, NO_CONTEXT)
    clearInterval(this.#keepAlive)
  }

  #nextId() {
    return (this.#lastId = (this.#lastId + 1) >>> 0)
  }

  /**
   * @param {number} id
   * @param {RequestContext} context
   * @returns {Promise<[json: string, buffers: Uint8Array[]]>}
   */
  #replyTo(id, context) {
    this.#keepAlive.ref()
    return new Promise(resolve => this.#requests.set(id, { context, resolve }))
  }

  #collect() {
    const letters = this.#native.collect()
    for (const [id, json, buffers] of letters) {
      if (id === null) {
        // A listener's fault is its own: thrown from here, it would end the host.
        this.#receive(JSON.parse(json).Ok).catch(() => {})
      } else {
        this.#requests.get(id)?.resolve([json, buffers])
        this.#requests.delete(id)
      }
    }
    if (this.#requests.size === 0) this.#keepAlive.unref()
    return letters.length > 0
  }

  /** @param {HubEvent} event */
  async #receive(event) {
    if (this.#disposal) return
    switch (event.type) {
      case 'changed':
        return this.#listeners.onChange?.()
      case 'progress':
        return this.#requests.get(event.request)?.context.onProgress?.(event.progress)
      case 'task':
        return this.#requests.get(event.request)?.context.onTask?.(() => this.#native.cancel(event.request))
      case 'withdrawn':
        return this.#questions.get(event.id)?.abort()
      case 'ask': {
        const controller = new AbortController()
        this.#questions.set(event.id, controller)
        const answer = await this.#ask(event.question, controller.signal).catch(() => null)
        this.#questions.delete(event.id)
        this.#native.answer(event.id, encode(answer))
      }
    }
  }

  /**
   * @param {Question} question
   * @param {AbortSignal} signal
   */
  async #ask(question, signal) {
    if (question.kind === 'variables') return this.#listeners.variables?.(question.names)
    const context = this.#requests.get(question.request)?.context
    if (question.kind === 'images') return context?.takesImages?.()
    const handler = question.kind === 'elicitation' ? context?.elicit : context?.sample
    return handler?.(question.server, question.params, signal)
  }
}

/** @param {unknown} value */
function encode(value) {
  return JSON.stringify(value ?? null)
}

/**
 * @param {string} json
 * @param {Uint8Array[]} buffers What `json` refers to by index.
 */
function decode(json, buffers) {
  if (buffers.length === 0) return JSON.parse(json)
  return JSON.parse(json, (_key, value) => buffers[value?.$buffer] ?? value)
}

/** @param {import('../types.js').Binary} bytes UTF-8. */
export function textOfBinary(bytes) {
  return new TextDecoder().decode(bytes)
}

/** @param {{ type: string, text?: string }[]} blocks */
export function textOf(blocks) {
  return blocks.flatMap(block => block.text ?? []).join('\n')
}
