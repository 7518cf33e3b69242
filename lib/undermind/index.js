// Keeps `undermind_auth` and its routes mounted, unless Undermind is switched off or the old plugin is active.

import { codeOf } from '../errors.js'
import { onNeighboursChange } from '../host/neighbours.js'
import { OLD_PLUGIN, beforeOldPluginStarts, isOldPluginActive } from '../host/old-undermind.js'
import { UNDERMIND } from './actions.js'
import { mountUndermindRoutes } from './routes.js'
import { undermindTool } from './tool.js'

/** @import { Plugin } from '../plugin.js' */

const SUBJECT = 'Undermind'
const STANDING_DOWN =
  `${OLD_PLUGIN} is active, so it serves Undermind and this plugin does not: the two would spend each other's ` +
  `refresh token. To switch, copy its settings under "undermind" in mcp.json and remove it. The login carries over.`

/** @param {Plugin} plugin */
export function mountUndermind(plugin) {
  const { ctx } = plugin
  if (plugin.config.undermind === false) return
  /** @type {(() => unknown)[] | undefined} */
  let disposers

  const unmount = async () => {
    const mounted = disposers ?? []
    disposers = undefined
    await Promise.all(mounted.map(dispose => dispose()))
  }

  async function follow() {
    const isWanted = await isConfigured(plugin)
    if (!isWanted) return unmount()
    if (isOldPluginActive(ctx)) {
      await unmount()
      throw new Error(STANDING_DOWN)
    }
    disposers ??= [ctx.tools.register(undermindTool(plugin)), mountUndermindRoutes(plugin)]
  }

  const update = () => plugin.attempt(SUBJECT, follow)
  beforeOldPluginStarts(ctx, () => plugin.attempt(SUBJECT, () => Promise.all([unmount(), plugin.syncHost()])))
  onNeighboursChange(ctx, update)
  plugin.onChange(update)
  void update()
}

/**
 * A broken setting or a missing addon counts as configured, so that the tool is there to say what is wrong.
 * @param {Plugin} plugin
 */
async function isConfigured({ hub }) {
  try {
    await hub?.request('server', UNDERMIND)
    return true
  } catch (error) {
    return codeOf(error) !== 'not_found'
  }
}
