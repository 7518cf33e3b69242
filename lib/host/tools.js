// Our servers' tools in the host's registry. The shared ones are registered once, for all agents. An agent that is
// offered something else gets what is missing in its own scope, and a mask over what it may not see.

import { hasAllowList } from './registry.js'
import { Roster } from './roster.js'

/** @import { Registration } from './roster.js' */
/** @import { Agent, Context, Dispose } from './types.js' */

/** @typedef {{ roster: Roster, masked: Set<string>, unmask?: Dispose }} Scope */

export class RegisteredTools {
  #ctx
  #shared
  /** @type {WeakMap<Agent, Scope>} */
  #scopes = new WeakMap()

  /** @param {Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx
    this.#shared = new Roster(ctx)
  }

  /** @param {string} name */
  isShared(name) {
    return this.#shared.has(name)
  }

  /**
   * Sets the shared tools. Call `offer` for every agent in the same tick, so that none sees a new one unmasked.
   * @param {Map<string, Registration>} tools
   */
  share(tools) {
    this.#shared.match(tools)
  }

  /**
   * Leaves the agent exactly these of our tools or, without any, as it was before we met it.
   * @param {Agent} agent
   * @param {Map<string, Registration> | undefined} tools
   */
  offer(agent, tools) {
    const scope = this.#scopeOf(agent)
    const deny = tools ? this.#shared.names().filter(name => !tools.has(name)) : []
    if (deny.length !== scope.masked.size || !deny.every(name => scope.masked.has(name))) {
      const unmask = deny.length > 0 ? agent.ctx.tools.restrict({ deny }) : undefined
      scope.unmask?.()
      Object.assign(scope, { masked: new Set(deny), unmask })
    }

    const own = new Map([...tools ?? []].filter(([name, { revision }]) => this.#shared.revisionOf(name) !== revision))
    if (own.size > 0 && hasAllowList(this.#ctx, agent)) own.clear()
    scope.roster.match(own)
  }

  /**
   * Makes sure that the agent has the tool while `use` runs. A shared one stays under the host's restrictions.
   * @template T
   * @param {Agent | undefined} agent
   * @param {string} name
   * @param {Registration} registration
   * @param {() => Promise<T>} use
   */
  lend(agent, name, registration, use) {
    const scope = agent && this.#scopeOf(agent)
    const inherited = this.#shared.revisionOf(name) === registration.revision && !scope?.masked.has(name)
    return (scope && !inherited ? scope.roster : this.#shared).lend(name, registration, use)
  }

  /** @param {Agent} agent */
  #scopeOf(agent) {
    const scope = this.#scopes.get(agent) ?? { roster: new Roster(agent.ctx), masked: new Set() }
    this.#scopes.set(agent, scope)
    return scope
  }
}
