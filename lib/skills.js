// Servers' skills as dsh skills. The hub verifies a skill's files against its listing when it loads them.

import { workspaceOfLookup } from './host/agent.js'

/** @import { SkillLookup } from './host/types.js' */

const PROVIDER = 'mcp-native'
/** Above every rank of the host's, so that a local skill keeps its name. */
const RANK = 1000

/** @param {import('./plugin.js').Plugin} plugin */
export function mountSkills(plugin) {
  const hub = plugin.requireHub()
  const provider = {
    name: PROVIDER,

    /** @param {SkillLookup} lookup */
    async list(lookup) {
      const workspace = workspaceOfLookup(lookup)
      const skills = await hub.request('listSkills', { workspace }, { signal: lookup.signal })
      return skills.flatMap(({ server, skill }) => candidate(server, skill) ?? [])
    },

    /**
     * @param {NonNullable<ReturnType<typeof candidate>>} skill
     * @param {SkillLookup} lookup
     */
    async get({ locator, ...summary }, lookup) {
      const target = { ...locator, workspace: workspaceOfLookup(lookup) }
      const { text, files } = await hub.request('loadSkill', target, { signal: lookup.signal })
      const description = files.length > 0
        ? `Read these files with read_mcp_resource, server "${locator.server}": ${files.join(', ')}`
        : 'This skill has no other files.'
      return { ...summary, content: text, resourceBase: { kind: 'opaque', description } }
    },
  }

  plugin.ctx.inject(['skills'], ctx => {
    ctx.skills.registerProvider((/** @type {{ invalidate(): void }} */ control) => {
      ctx.effect(() => plugin.views.follow({ subject: 'listing skills', agent: control.invalidate }))
      return provider
    })
  })
}

/**
 * One entry that breaks the host's rules would fail its whole catalog of skills.
 * @param {string} server
 * @param {any} skill
 */
function candidate(server, skill) {
  const { name, description } = skill?.frontmatter ?? {}
  if (typeof skill?.uri !== 'string' || typeof name !== 'string' || typeof description !== 'string') return undefined
  const words = `${server}-${name}`.toLowerCase().match(/[a-z0-9]+/g)
  if (!words || description === '') return undefined
  return {
    name: words.join('-'),
    description,
    invocation: { modelInvocable: true, userInvocable: true },
    source: `mcp:${server}`,
    provider: PROVIDER,
    rank: RANK,
    locator: { server, uri: /** @type {string} */ (skill.uri) },
  }
}
