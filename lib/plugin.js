// The object that every feature is given: the host's context, the row's config and one hub.

import { hostEnvironment, resolveVariables } from './host/environment.js'

/** @typedef {ReturnType<typeof import('./hub.js').openHub>} Hub */

/**
 * @typedef {object} Plugin
 * @property {import('./host/types.js').Context} ctx
 * @property {import('./host/config.js').RowConfig} config
 * @property {Hub | undefined} hub Undefined when the addon failed to load.
 * @property {Error & { code?: string } | undefined} failure Why there is no hub: the cause and the next step.
 * @property {() => Hub} requireHub The hub; throws `failure` when there is none.
 * @property {(listener: () => unknown) => () => void} onChange Hears of any change to a view or a status.
 * @property {(what: string, work: () => unknown) => Promise<void>} attempt Runs work that nobody awaits. It never
 *   rejects: a failure stays in `warnings` until work of the same name succeeds.
 * @property {Map<string, string>} warnings What the host refused us, by subject. `/mcp` shows them.
 */

/**
 * @param {import('./host/types.js').Context} ctx
 * @param {import('./host/config.js').RowConfig} config
 * @returns {Promise<Plugin>}
 */
export async function createPlugin(ctx, config) {
  /** @type {Set<() => unknown>} */
  const listeners = new Set()

  /** @type {Plugin} */
  const plugin = {
    ctx,
    config,
    hub: undefined,
    failure: undefined,
    warnings: new Map(),
    requireHub() {
      if (!plugin.hub) throw plugin.failure
      return plugin.hub
    },
    onChange(listener) {
      listeners.add(listener)
      return () => void listeners.delete(listener)
    },
    async attempt(what, work) {
      try {
        await work()
        plugin.warnings.delete(what)
      } catch (error) {
        plugin.warnings.set(what, messageOf(error))
        ctx.logger.warn('mcp-native: %s: %s', what, messageOf(error))
      }
    },
  }

  try {
    const { openHub } = await import('./hub.js')
    ctx.effect(() => {
      const hub = openHub({ ...hostEnvironment(ctx), ...config }, {
        onChange() {
          for (const listener of listeners) void plugin.attempt('following a change', listener)
        },
        variables: names => resolveVariables(ctx, names),
      })
      plugin.hub = hub
      return () => {
        listeners.clear()
        return hub.dispose()
      }
    })
  } catch (error) {
    plugin.failure = error instanceof Error ? error : new Error(String(error))
  }
  return plugin
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error)
}
