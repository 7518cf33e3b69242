// The cordis entry: opens the hub and mounts each feature. Nothing here may throw, since that would stop dsh.

import { afterBoot } from './host/boot.js'
import { readConfig } from './host/config.js'
import { createPlugin } from './plugin.js'

export { Config } from './host/config.js'

export const name = 'mcp-native'
export const inject = ['tools']

/** @typedef {import('./plugin.js').Plugin} Plugin */

/**
 * Each one cleans up through `plugin.ctx.effect`, and must cope with a missing hub.
 * @type {((plugin: Plugin) => void)[]}
 */
const FEATURES = [
]

/**
 * @param {import('./host/types.js').Context} ctx
 * @param {unknown} config
 */
export async function apply(ctx, config) {
  const plugin = await createPlugin(ctx, readConfig(config))
  afterBoot(ctx, () => {
    for (const mount of FEATURES) plugin.attempt(mount.name, () => mount(plugin))
  })
}
