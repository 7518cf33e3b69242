// Asks the person about a workspace's own servers. The hub runs none of them before it has been approved.

import { isSubagent, workspaceOf } from './host/agent.js'
import { ask, chose, quoted } from './host/questions.js'
import { beforeEachRequest } from './host/requests.js'
import { FIRST_PROMPT_WAIT_MS } from './views.js'

/** @import { Agent } from './host/types.js' */
/** @import { Plugin } from './plugin.js' */

/** @typedef {import('../types.js').Operations['pendingTrust']['output']['entries'][number]} PendingEntry */

const ALLOW = 'Allow'

/** @param {Plugin} plugin */
export function mountTrust(plugin) {
  /** What was put to the person already. It is not asked again until it changes, dsh restarts, or `/mcp trust`. */
  const asked = new Set()

  /**
   * @param {Agent} agent
   * @param {AbortSignal | undefined} signal
   */
  async function askAboutNewEntries(agent, signal) {
    const keyOf = (/** @type {PendingEntry} */ entry) => `${workspaceOf(agent)}\n${entry.fingerprint}`
    const entries = (await pendingEntries(plugin, agent)).filter(entry => !asked.has(keyOf(entry)))
    if (entries.length === 0) return false

    for (const entry of entries) asked.add(keyOf(entry))
    const allowed = await askForTrust(plugin, { agent, signal }, entries)
    if (!allowed || signal?.aborted) for (const entry of entries) asked.delete(keyOf(entry))
    return Boolean(allowed?.length)
  }

  beforeEachRequest(plugin.ctx, async (agent, signal) => {
    let changed = false
    if (isSubagent(agent)) return changed
    await plugin.attempt("asking about a workspace's servers", async () => {
      changed = await askAboutNewEntries(agent, signal)
    })
    return changed
  })
}

/**
 * @param {Plugin} plugin
 * @param {Agent} agent
 */
export async function pendingEntries({ requireHub }, agent) {
  const workspace = workspaceOf(agent)
  return workspace === undefined ? [] : (await requireHub().request('pendingTrust', { workspace })).entries
}

/**
 * Asks about each entry, approves the allowed ones as they were shown, and waits a while for their tools.
 * @param {Plugin} plugin
 * @param {{ agent: Agent, signal?: AbortSignal }} asker
 * @param {PendingEntry[]} entries
 * @returns {Promise<string[] | undefined>} The names allowed, or undefined when nobody can answer.
 */
export async function askForTrust({ ctx, requireHub }, asker, entries) {
  const answers = await ask(ctx, asker, entries.map(question))
  if (typeof answers === 'string') return answers === 'nobody' ? undefined : []

  const allowed = entries.filter(entry => chose(answers.get(entry.fingerprint), ALLOW))
  if (allowed.length > 0) {
    const workspace = /** @type {string} */ (workspaceOf(asker.agent))
    await requireHub().request('trust', { workspace, fingerprints: allowed.map(entry => entry.fingerprint) })
    await requireHub().request('settle', { workspace, timeoutMs: FIRST_PROMPT_WAIT_MS })
  }
  return allowed.map(entry => entry.name)
}

/**
 * @param {PendingEntry} entry
 * @returns {import('./host/types.js').Question}
 */
function question({ name, file, spec, fingerprint, changed }) {
  const effect = spec.command ? 'Run this command with your permissions' : 'Connect, sending the headers and variables named'
  return {
    id: fingerprint,
    header: 'MCP server in this workspace',
    question: changed
      ? `The server "${name}" has changed since you allowed it. Allow it as it is now?`
      : `This workspace's files define the server "${name}". Allow it?`,
    detail: quoted(`${file}\n\n${JSON.stringify(spec, null, 2)}`),
    options: [
      { label: 'Not now', description: '/mcp trust asks again.' },
      { label: ALLOW, description: `${effect}, now and later.` },
    ],
  }
}
