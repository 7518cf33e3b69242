/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error)
}

/**
 * The stable code of an error from the hub or the host.
 * @param {any} error
 * @returns {string | undefined}
 */
export function codeOf(error) {
  return error?.code
}
