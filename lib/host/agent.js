// What we read from one of dsh's agents, and how we speak to it.

/** @typedef {import('./types.js').Agent} Agent */

/**
 * The directory that an agent's session was created in.
 * @param {Agent | undefined} agent
 */
export function workspaceOf(agent) {
  return agent?.session.header.cwd
}

/**
 * The workspace that skills are looked up for. From 0.2.1 `cwd` follows a session that changes its directory.
 * @param {import('./types.js').SkillLookup} lookup
 */
export function workspaceOfLookup({ cwd, scope }) {
  return scope?.session ? scope.session.header.cwd : cwd
}

/** @param {Agent} agent */
export function isSubagent(agent) {
  return agent.session.header.origin === 'subagent'
}

/**
 * The model of the agent's latest request, or else the one it was created with.
 * @param {Agent | undefined} agent
 * @returns {import('./types.js').ModelRoute | undefined}
 */
export function modelOf(agent) {
  const { provider, model } = agent?.session.requestHeader?.()?.config ?? agent?.options ?? {}
  return provider && model ? { provider, model } : undefined
}

/**
 * @param {'user' | 'assistant'} role
 * @param {import('./types.js').ContentBlock[]} content
 * @param {object} source Who wrote it, such as `{ kind: 'user' }`.
 */
export function createMessage(role, content, source) {
  return { id: crypto.randomUUID(), role, content, source }
}
