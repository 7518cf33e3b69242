/**
 * The directory that an agent works in.
 * @param {import('./types.js').Agent | undefined} agent
 */
export function workspaceOf(agent) {
  return agent?.session.header.cwd
}
