// From 0.1.6 the host owns the three resource tools, and servers join them through its `mcpResources` service.

/** @import { Context, Execution } from './types.js' */
/** @import { ResourceRequest } from '../tools/resources.js' */

/** @param {Context} ctx */
export function hostHasResourceTools(ctx) {
  return ctx.get('mcpResources') !== undefined
}

/**
 * @param {string} server
 * @param {(request: ResourceRequest, exec: Execution) => Promise<string>} answer Gives the text for the model.
 * @returns {import('./roster.js').Registration}
 */
export function resourceProvider(server, answer) {
  /**
   * @param {ResourceRequest} request
   * @param {Execution} exec
   */
  async function request(request, exec) {
    const text = await answer(request, exec)
    if (request.method === 'resources/read') return { contents: [{ uri: request.uri, text }] }
    try {
      return JSON.parse(text)
    } catch {
      // An oversized page comes as a preview, with the path of the whole.
      return { preview: text }
    }
  }
  return { revision: '', register: ctx => ctx.get('mcpResources').register(server, { request }) }
}
