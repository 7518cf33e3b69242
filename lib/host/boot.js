/**
 * Runs `callback` once every other row has loaded, unless the plugin is disposed first.
 *
 * A second registration of a tool, route or command throws, and a throw while a row loads fails the whole boot. By
 * going last we are always the one who meets the clash, and we can give way.
 *
 * @param {import('./types.js').Context} ctx
 * @param {() => void} callback
 */
export function afterBoot(ctx, callback) {
  const loader = ctx.get('loader')
  if (typeof loader?.await !== 'function') return callback()

  let active = true
  ctx.effect(() => () => {
    active = false
  })
  const run = () => active && callback()
  // Another row's failure is not ours to report.
  loader.await().then(run, run)
}
