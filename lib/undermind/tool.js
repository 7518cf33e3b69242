// `undermind_auth`: Undermind's login, from the chat.

import { actionNamed } from '../tools/auth.js'
import { defineJsonTool } from '../tools/json-tool.js'
import { check, document, login, logout, refresh, retry, status } from './actions.js'

/** @type {Record<string, (hub: import('../hub.js').Hub, redirectUrl: unknown) => Promise<object>>} */
const ACTIONS = { status, login, logout, refresh, retry, document, check }

/** @param {import('../plugin.js').Plugin} plugin */
export function undermindTool(plugin) {
  return defineJsonTool({
    name: 'undermind_auth',
    description:
      'Manages the login to Undermind, the AI literature search; its tools appear once signed in. login returns at ' +
      'once with an authorizeUrl: show it to the user whole, and wait for them. retry lists the tools again. ' +
      'document gives the client metadata document to host, and check finds faults in the hosted one.',
    parameters: {
      type: 'object',
      properties: {
        action: { type: 'string', enum: Object.keys(ACTIONS) },
        redirectUrl: { type: 'string', description: 'Completes a login: the address that the user pasted after it.' },
      },
      required: ['action'],
    },
    run: ({ action = 'status', redirectUrl }) => actionNamed(ACTIONS, action)(plugin.requireHub(), redirectUrl),
  })
}
