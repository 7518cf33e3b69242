// Decides when the event loop looks for the hub's mail. Waking a sleeping loop takes longer than all that the hub does
// for a small call. So while replies come quickly, the loop keeps turning until the next one, and serves everything
// else as usual.

import { availableParallelism } from 'node:os'

/** The longest that one request keeps the loop from sleeping. A lone core is needed by the hub and the server. */
const QUICK_MS = availableParallelism() > 1 ? 0.5 : 0

export class Vigil {
  /**
   * The operations whose last reply was quick. A slow server costs one watch, not one for each call.
   * @type {Set<string>}
   */
  #quick = new Set()
  #until = 0
  #isTurning = false
  #look
  #quickMs

  /** @param {() => boolean} look Called once in a turn of the loop. Gives whether it found mail, so more may wait. */
  constructor(look, quickMs = QUICK_MS) {
    this.#look = look
    this.#quickMs = quickMs
  }

  lookSoon() {
    if (this.#isTurning) return
    this.#isTurning = true
    setImmediate(this.#turn)
  }

  /**
   * Call it as a request is sent. Gives the time for `end`.
   * @param {string} operation
   */
  begin(operation) {
    const now = performance.now()
    if (this.#quick.has(operation)) {
      this.#until = now + this.#quickMs
      this.lookSoon()
    }
    return now
  }

  /**
   * @param {string} operation
   * @param {number} beganAt
   */
  end(operation, beganAt) {
    this.#until = 0
    if (performance.now() - beganAt < this.#quickMs) this.#quick.add(operation)
    else this.#quick.delete(operation)
  }

  #turn = () => {
    this.#isTurning = false
    if (this.#look() || performance.now() < this.#until) this.lookSoon()
  }
}
