/** Lets a caller wait for the next change instead of polling. */

import { randomUUID } from 'node:crypto'

/** Below the idle limit of common reverse proxies. */
const HOLD_MS = 25_000

/**
 * A held request rather than an event stream, which proxies buffer.
 * @param {import('../plugin.js').Plugin} plugin
 * @returns {import('./route.js').Handler} answers once the revision differs from `?after=`
 */
export function changes(plugin) {
  /** @type {Set<() => void>} */
  const waiting = new Set()
  // Random, so that no revision recurs after a restart.
  let revision = randomUUID()
  const advance = () => {
    revision = randomUUID()
    for (const wake of waiting) wake()
  }
  plugin.ctx.effect(() => {
    const unsubscribe = plugin.onChange(advance)
    return () => {
      unsubscribe()
      advance()
    }
  })

  return async ({ query, signal }) => {
    if (query.after === revision && !signal.aborted) {
      await new Promise(resolve => {
        const wake = () => {
          clearTimeout(timer)
          waiting.delete(wake)
          resolve(undefined)
        }
        const timer = setTimeout(wake, HOLD_MS).unref()
        waiting.add(wake)
        signal.addEventListener('abort', wake)
      })
    }
    return { revision }
  }
}
