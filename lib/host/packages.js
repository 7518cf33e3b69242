/**
 * Imports one of the host's packages, or gives undefined: one that has gone costs a feature, not the boot.
 *
 * @param {string} name The part after `@deepseek-ai/`.
 * @returns {Promise<any>}
 */
export function importHostPackage(name) {
  return import(`@deepseek-ai/${name}`).catch(() => undefined)
}
