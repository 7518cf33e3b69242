/** The browser half's entry. */

import { type Context, contained } from './host'
import { mountLocale } from './locale'

export const inject = ['slots', 'locale']

export function apply(ctx: Context) {
  for (const mount of [mountLocale]) contained(() => mount(ctx))
}
