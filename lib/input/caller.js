/**
 * The context of one hub request: its signal, and the agent that the server's questions go to.
 * Most servers never ask, so the code that does loads on first use.
 *
 * @param {import('../host/types.js').Context} ctx
 * @param {{ agent?: import('../host/types.js').Agent, signal?: AbortSignal }} origin
 * @returns {import('../hub.js').RequestContext}
 */
export function callerOf(ctx, origin) {
  const { agent } = origin
  return {
    agent: agent?.id,
    signal: origin.signal,
    elicit: async (server, params, signal) =>
      (await import('./elicitation.js')).elicit(ctx, { agent, signal }, server, params),
    sample: async (server, params, signal) =>
      (await import('./sampling.js')).sample(ctx, { agent, signal }, server, params),
  }
}
