// Entries and results for fixtures/puppet-server.js.

import { existsSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

const SERVER = fileURLToPath(new URL('../fixtures/puppet-server.js', import.meta.url))
const ONE_PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='

export const IMAGE = { type: 'image', mimeType: 'image/png', data: ONE_PIXEL }

/** An entry for mcp.json. `flags` are the server's options by name, and `fields` go into the entry. */
export function puppet(flags = {}, fields = {}) {
  const args = Object.entries(flags).map(([name, value]) => (value === true ? `--${name}` : `--${name}=${value}`))
  return { command: process.execPath, args: [SERVER, ...args], ...fields }
}

/** The lines of a server's journal. */
export function journalOf(file) {
  return existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : []
}

export function isRunning(pid) {
  try {
    return process.kill(Number(pid), 0)
  } catch {
    return false
  }
}
