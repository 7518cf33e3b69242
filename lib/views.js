// Follows dsh's agents, and keeps the hub's view for each: what an agent in its workspace is offered.

import { isSubagent, workspaceOf } from './host/agent.js'
import { beforeEachRequest } from './host/requests.js'
import { Roster } from './host/roster.js'

/** @import { View } from '../types.js' */
/** @import { Agent } from './host/types.js' */
/** @import { Registration } from './host/roster.js' */
/** @import { Plugin } from './plugin.js' */

/**
 * @typedef {{ workspace: string | undefined, agents: Set<Agent>, view?: View }} Place
 *
 * @typedef {object} Follower
 * @property {string} subject What it keeps up to date, for a warning.
 * @property {(view: View) => void} [global] Every agent is told afterwards.
 * @property {(agent: Agent, view: View | undefined) => void} agent There is no view once the agent has left.
 */

/** How long a first prompt waits for servers whose tools are not known yet. */
export const FIRST_PROMPT_WAIT_MS = 10_000

/** @param {Plugin} plugin */
export function mountViews({ views }) {
  views.start()
}

export class Views {
  #plugin
  /** @type {Place} */
  #global = { workspace: undefined, agents: new Set() }
  /** @type {Map<string | undefined, Place>} */
  #places = new Map([[undefined, this.#global]])
  /** @type {Map<Agent, { place: Place, settled: Promise<void> }>} */
  #members = new Map()
  /** @type {Set<Follower>} */
  #followers = new Set()
  /** @type {Set<Place>} */
  #stale = new Set()
  #refreshing = Promise.resolve()
  /**
   * The agents whose registrations have changed since we last had a request assembled for them.
   * @type {WeakSet<Agent>}
   */
  #outdated = new WeakSet()
  #stopped = false

  /** @param {Plugin} plugin */
  constructor(plugin) {
    this.#plugin = plugin
  }

  start() {
    const { ctx } = this.#plugin
    ctx.effect(() => () => {
      this.#stopped = true
      for (const agent of this.#members.keys()) this.#leave(agent)
    })
    // Newer hosts await this event, and fix a step's tools before they assemble it, so there the wait must be here.
    ctx.on('agent/created', ({ agent }) => this.#join(agent))
    ctx.on('agent/disposed', ({ agent }) => this.#leave(agent))
    beforeEachRequest(ctx, (agent, signal) => this.#prepare(agent, signal))
    this.#plugin.onChange(() => this.#refresh(this.#places.values()))

    for (const agent of ctx.get('agents')?.list() ?? []) void this.#join(agent)
    void this.#refresh([])
  }

  /** @param {Agent | undefined} agent */
  of(agent) {
    return (agent ? this.#members.get(agent)?.place : this.#global)?.view
  }

  /**
   * Whether the broker's calls of this tool may overlap. The host asks without naming the agent, and two workspaces
   * may mean different tools by one name, so all that have it must agree.
   * @param {string} name
   */
  isReadOnly(name) {
    const answers = [...this.#places.values()].map(({ view }) => view?.broker?.readOnly[name])
    return answers.includes(true) && !answers.includes(false)
  }

  /**
   * Tells the follower of the present views and of each change, until the returned function is called.
   * @param {Follower} follower
   */
  follow(follower) {
    this.#followers.add(follower)
    this.#announce([follower], this.#members.keys(), true)
    return () => {
      this.#followers.delete(follower)
      for (const agent of this.#members.keys()) this.#tell(follower, agent, undefined)
    }
  }

  /**
   * Keeps, in each agent's own scope, the registrations that its view calls for.
   * @param {string} subject
   * @param {(view: View) => Map<string, Registration>} registrations
   */
  registerForEachAgent(subject, registrations) {
    /** @type {WeakMap<Agent, Roster>} */
    const rosters = new WeakMap()
    return this.follow({
      subject,
      agent(agent, view) {
        const roster = rosters.get(agent) ?? new Roster(agent.ctx)
        rosters.set(agent, roster)
        roster.match(view ? registrations(view) : new Map())
      },
    })
  }

  /**
   * @param {Agent} agent
   * @param {AbortSignal | undefined} signal
   */
  async #prepare(agent, signal) {
    await untilAborted(this.#join(agent), signal)
    // The hub announces changes with a delay, and one that the last tool call made must show in this request.
    const place = this.#members.get(agent)?.place
    await this.#refresh(place ? [place] : [])
    return this.#outdated.delete(agent)
  }

  /**
   * Resolves once the agent has its tools, or has waited long enough for them.
   * @param {Agent} agent
   */
  #join(agent) {
    const member = this.#members.get(agent)
    if (member || this.#stopped) return member?.settled

    const workspace = workspaceOf(agent)
    const place = this.#places.get(workspace) ?? this.#open(/** @type {string} */ (workspace))
    place.agents.add(agent)
    const listed = this.#plugin.attempt('waiting for servers', async () => {
      await Promise.all([this.#plugin.syncHost(), this.#refresh([place])])
      // Waiting starts servers, and nothing would stop those of a workspace that has closed meanwhile.
      if (!place.agents.has(agent)) return
      // Its parent has waited for the same servers.
      const timeoutMs = isSubagent(agent) ? 0 : FIRST_PROMPT_WAIT_MS
      await this.#plugin.requireHub().request('settle', { workspace, timeoutMs })
      await this.#refresh([place])
    })
    const settled = untilAborted(listed, AbortSignal.timeout(FIRST_PROMPT_WAIT_MS))
    this.#members.set(agent, { place, settled })
    this.#announce(this.#followers, [agent], false)
    return settled
  }

  /** @param {Agent} agent */
  #leave(agent) {
    const place = this.#members.get(agent)?.place
    if (!place) return
    for (const follower of this.#followers) this.#tell(follower, agent, undefined)
    this.#members.delete(agent)
    place.agents.delete(agent)
    if (place.workspace !== undefined && place.agents.size === 0) {
      this.#places.delete(place.workspace)
      if (!this.#stopped) this.#count('closeWorkspace', place.workspace)
    }
  }

  /** @param {string} workspace */
  #open(workspace) {
    /** @type {Place} */
    const place = { workspace, agents: new Set() }
    this.#places.set(workspace, place)
    this.#count('openWorkspace', workspace)
    return place
  }

  /**
   * @param {'openWorkspace' | 'closeWorkspace'} operation
   * @param {string} workspace
   */
  #count(operation, workspace) {
    void this.#plugin.attempt(workspace, () => this.#plugin.requireHub().request(operation, { workspace }))
  }

  /**
   * Fetches the global view and those of `places`. One refresh runs at a time, so an old view never follows a new one.
   * @param {Iterable<Place>} places
   */
  #refresh(places) {
    for (const place of [this.#global, ...places]) this.#stale.add(place)
    return (this.#refreshing = this.#refreshing.then(async () => {
      const due = [...this.#stale]
      this.#stale.clear()
      const fetched = await this.#fetch(due)
      const changed = due.filter(place => place.view !== fetched.get(place))
      if (this.#stopped || changed.length === 0) return

      for (const place of changed) place.view = fetched.get(place)
      const isGlobal = changed.includes(this.#global)
      const agents = isGlobal ? this.#members.keys() : changed.flatMap(place => [...place.agents])
      this.#announce(this.#followers, agents, isGlobal)
    }))
  }

  /**
   * Most requests find no change, and most workspaces have the global view, so a view that we hold is not sent again.
   * @param {Place[]} places
   */
  async #fetch(places) {
    const hub = this.#plugin.requireHub()
    const held = new Map(places.map(({ view }) => [view?.serial, view]))
    const views = new Map(places.map(place => [place, place.view]))
    for (const place of places) {
      const { workspace } = place
      await this.#plugin.attempt(`listing the tools of ${workspace ?? 'every agent'}`, async () => {
        const serial = await hub.request('viewSerial', { workspace })
        const view = held.get(serial) ?? await hub.request('view', { workspace })
        held.set(view.serial, view)
        views.set(place, view)
      })
    }
    return views
  }

  /**
   * @param {Iterable<Follower>} followers
   * @param {Iterable<Agent>} agents
   * @param {boolean} withGlobal
   */
  #announce(followers, agents, withGlobal) {
    const informed = [...agents].filter(agent => this.of(agent))
    for (const agent of informed) this.#outdated.add(agent)
    const { view } = this.#global
    for (const follower of followers) {
      if (withGlobal && view) void this.#plugin.attempt(follower.subject, () => follower.global?.(view))
      for (const agent of informed) this.#tell(follower, agent, this.of(agent))
    }
  }

  /**
   * @param {Follower} follower
   * @param {Agent} agent
   * @param {View | undefined} view
   */
  #tell(follower, agent, view) {
    void this.#plugin.attempt(`${follower.subject} in ${workspaceOf(agent)}`, () => follower.agent(agent, view))
  }
}

/**
 * @param {Promise<void> | undefined} work
 * @param {AbortSignal | undefined} signal
 * @returns {Promise<void>}
 */
function untilAborted(work, signal) {
  return new Promise(resolve => {
    if (!work || signal?.aborted) return resolve()
    const done = () => {
      signal?.removeEventListener('abort', done)
      resolve()
    }
    signal?.addEventListener('abort', done)
    void work.then(done)
  })
}
