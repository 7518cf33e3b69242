/**
 * A function whose module is imported at its first call. Each module adds to every start of dsh, used or not.
 *
 * @template {(...args: any[]) => Promise<any>} Loaded
 * @param {() => Promise<Loaded>} load
 * @returns {(...args: Parameters<Loaded>) => Promise<Awaited<ReturnType<Loaded>>>}
 */
export function lazy(load) {
  /** @type {Loaded | undefined} */
  let loaded
  return (...args) => loaded ? loaded(...args) : load().then(found => (loaded = found)(...args))
}
