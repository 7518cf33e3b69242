// Waking a sleeping event loop takes longer than all that the hub does for a small call. So while replies come
// quickly, the loop keeps turning until the next one, and serves everything else as usual.

/** The longest that one request keeps the loop from sleeping. */
const QUICK_MS = 0.5

export class Vigil {
  /**
   * The operations whose last reply was quick. A slow server costs one watch, not one for each call.
   * @type {Set<string>}
   */
  #quick = new Set()
  #until = 0
  #isTurning = false

  /**
   * Call it as a request is sent. Gives the time for `end`.
   * @param {string} operation
   */
  begin(operation) {
    const now = performance.now()
    if (this.#quick.has(operation)) {
      this.#until = now + QUICK_MS
      if (!this.#isTurning) this.#turn()
    }
    return now
  }

  /**
   * @param {string} operation
   * @param {number} beganAt
   */
  end(operation, beganAt) {
    this.#until = 0
    if (performance.now() - beganAt < QUICK_MS) this.#quick.add(operation)
    else this.#quick.delete(operation)
  }

  #turn = () => {
    this.#isTurning = performance.now() < this.#until
    if (this.#isTurning) setImmediate(this.#turn)
  }
}
