/** dsh's own packages, from the pinned test host. */
import { createRequire } from 'node:module'
import { pathToFileURL } from 'node:url'

const { resolve } = createRequire(new URL('../host/', import.meta.url))

/** One of them, by the part of its name after `@deepseek-ai/`. */
export function importHost(name) {
  return import(pathToFileURL(resolve(`@deepseek-ai/${name}`)))
}
