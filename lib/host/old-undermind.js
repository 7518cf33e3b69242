// dsh-plugin-undermind, whose tool, routes and token file we take over. A duplicate of either would fail its row.

/** @typedef {import('./types.js').Context} Context */

export const OLD_PLUGIN = 'dsh-plugin-undermind'

/** @param {Context} ctx */
export function isOldPluginActive(ctx) {
  const rows = [...(ctx.get('loader')?.entries() ?? [])]
  return rows.some(({ options, disabled }) => options.name === OLD_PLUGIN && !disabled)
}

/**
 * Holds its row back until `giveWay` has resolved, when it is enabled in a running dsh.
 * @param {Context} ctx
 * @param {() => Promise<void>} giveWay Must not reject.
 */
export function beforeOldPluginStarts(ctx, giveWay) {
  /** @type {(row: { options: { name?: string } }, next: () => unknown) => unknown} */
  const hold = (row, next) => (row.options.name === OLD_PLUGIN ? giveWay().then(next) : next())
  ctx.on('loader/patch-context', hold)
}
