/** What the browser half uses of the host's context. */

import type { ComponentType } from 'react'

type Dispose = () => void

export interface SlotOptions {
  name: string
  id?: string
  key?: string
  order?: number
  priority?: number
  label?: () => string
  /** The component is drawn again when the language of this namespace changes. */
  locale?: string
}

export interface Context {
  effect(start: () => Dispose): Dispose
  /** Runs `callback` whenever the host has these services, and undoes its effects when one goes. */
  inject<Services>(names: (keyof Services)[], callback: (ctx: Context & Services) => void): unknown
  slots: {
    inject(name: string, register: () => Dispose): Dispose
    register<Props>(options: SlotOptions, component: ComponentType<Props>): Dispose
  }
  locale: {
    register(namespace: string, dictionaries: Record<string, Record<string, string>>): Dispose
    bind(namespace: string): (key: string, values?: Record<string, string | number>) => string
    subscribe(listener: () => void): Dispose
    getSnapshot(): { active: string }
  }
}

/** Adds a stylesheet for as long as the plugin is loaded. */
export function addStyles(ctx: Context, text: string) {
  ctx.effect(() => {
    const style = document.createElement('style')
    style.textContent = text
    document.head.append(style)
    return () => style.remove()
  })
}

/** A throw from a plugin replaces the host's whole page with an error, so ours go to the console instead. */
export function contained<Result>(work: () => Result): Result | undefined {
  try {
    return work()
  } catch (error) {
    console.error('dsh-mcp-native:', error)
    return undefined
  }
}

/** Runs `register` whenever the host offers the slot `name`, which may be long after `apply`. */
export function fillSlot(ctx: Context, name: string, register: () => Dispose) {
  ctx.slots.inject(name, () => contained(register) ?? (() => {}))
}
