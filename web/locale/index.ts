/** Our one namespace in the host's translations. Each key holds both languages, so neither can lack one. */

import { useSyncExternalStore } from 'react'
import type { Context } from '../host'
import { cards } from './cards'
import { failures } from './failures'
import { form } from './form'
import { settings } from './settings'

export const NAMESPACE = 'mcp-native'

const messages = { ...form, ...settings, ...failures, ...cards } satisfies Record<
  string,
  readonly [english: string, chinese: string]
>

export type MessageKey = keyof typeof messages

let locale: Context['locale']

export function mountLocale(ctx: Context) {
  locale = ctx.locale
  const column = (index: 0 | 1) => Object.fromEntries(Object.entries(messages).map(([key, pair]) => [key, pair[index]]))
  ctx.effect(() => locale.register(NAMESPACE, { en: column(0), zh: column(1) }))
}

/** The text of `key` in the host's language, with each `{name}` filled from `values`. */
export function t(key: MessageKey, values?: Record<string, string | number>) {
  return locale.bind(NAMESPACE)(key, values)
}

export function language() {
  return locale.getSnapshot().active
}

const subscribe = (listener: () => void) => locale.subscribe(listener)

/** Draws the component again when the language changes. The host does that for a slot's root, but not for a `memo`. */
export function useLanguage() {
  return useSyncExternalStore(subscribe, language)
}
