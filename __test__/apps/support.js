// What the App tests share: the servers, and the steps of a person at dsh's page.

import { fileURLToPath } from 'node:url'

const path = relative => fileURLToPath(new URL(relative, import.meta.url))

/** The entry of our own App server. `declared` are the domains that its hostile App asks for. */
export function notesServer(...declared) {
  return { command: process.execPath, args: [path('../fixtures/apps/notes-stdio.js'), ...declared] }
}

/** The entry of one of the official example servers. */
export function exampleServer(name) {
  return { command: process.execPath, args: [path(`../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), '--stdio'] }
}
