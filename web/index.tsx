/** The browser half's entry. */

import { mountCards } from './cards'
import { type Context, contained } from './host'
import { mountLocale } from './locale'
import { mountSettings } from './settings'

export const inject = ['slots', 'locale']

export function apply(ctx: Context) {
  for (const mount of [mountLocale, mountSettings, mountCards]) contained(() => mount(ctx))
}
