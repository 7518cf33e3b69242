/** dsh's real tool registry with nothing else loaded, so that both clients meet the same host. */
import { createRequire } from 'node:module'
import { pathToFileURL } from 'node:url'

const { resolve } = createRequire(new URL('../../__test__/host/', import.meta.url))

export const importHost = name => import(pathToFileURL(resolve(`@deepseek-ai/${name}`)))

export async function bareHost(home) {
  const { Context } = await importHost('cordis')
  const ctx = new Context()
  ctx.provide('dshHomePath', () => home)
  await ctx.plugin((await importHost('dsh-system-prompt')).default)
  await ctx.plugin((await importHost('dsh-tools')).default)
  return ctx
}
