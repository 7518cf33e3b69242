// Servers' resources, under the three tool names that dsh's own client uses from 0.1.6.

import { workspaceOf } from '../host/agent.js'
import { takesImages, toContent } from '../host/images.js'
import { callerOf } from '../input/caller.js'
import { objectArguments } from './json-tool.js'
import { OUTPUT, success } from './result.js'

/** @import { Execution } from '../host/types.js' */
/** @import { Plugin } from '../plugin.js' */

/** @typedef {{ method: string, cursor?: string, uri?: string }} ResourceRequest */

const SERVER = { type: 'string', description: 'The name of the MCP server.' }
const PAGE = {
  type: 'object',
  properties: { server: SERVER, cursor: { type: 'string', description: 'The nextCursor of the previous page.' } },
  required: ['server'],
}

const TOOLS = [
  {
    name: 'list_mcp_resources',
    method: 'resources/list',
    description: "List an MCP server's resources: files, records and other data that can be read by URI.",
    parameters: PAGE,
  },
  {
    name: 'list_mcp_resource_templates',
    method: 'resources/templates/list',
    description: "List an MCP server's URI templates. Fill one in to read it with read_mcp_resource.",
    parameters: PAGE,
  },
  {
    name: 'read_mcp_resource',
    method: 'resources/read',
    description: 'Read one resource from an MCP server.',
    parameters: { type: 'object', properties: { server: SERVER, uri: { type: 'string' } }, required: ['server', 'uri'] },
  },
]

/**
 * @param {Plugin} plugin
 * @returns {[string, import('../host/roster.js').Registration][]}
 */
export function resourceTools(plugin) {
  return TOOLS.map(({ method, ...definition }) => [definition.name, {
    revision: '',
    register: ctx => ctx.tools.register({
      ...definition,
      output: OUTPUT,
      isConcurrencySafe: () => true,
      async execute(args, exec) {
        const { server, cursor, uri } = objectArguments(definition.name, args)
        const images = await takesImages(plugin.ctx, exec.agent)
        const blocks = await requestResources(plugin, server, { method, cursor, uri }, exec, images)
        return success(exec, { content: await toContent(plugin.ctx, blocks) })
      },
    }),
  }])
}

/**
 * @param {Plugin} plugin
 * @param {string} server
 * @param {ResourceRequest} request
 * @param {Execution} exec
 * @param {boolean} images
 */
export async function requestResources(plugin, server, { method, cursor, uri }, exec, images) {
  const hub = plugin.requireHub()
  const target = { server, workspace: workspaceOf(exec.agent) }
  const caller = callerOf(plugin.ctx, exec)
  const { blocks } = await (method === 'resources/read'
    ? hub.request('readResource', { ...target, uri: /** @type {string} */ (uri), images }, caller)
    : hub.request(method === 'resources/list' ? 'listResources' : 'listResourceTemplates', { ...target, cursor }, caller))
  return blocks
}
