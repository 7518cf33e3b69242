/** The real servers that are installed from npm, by the part of their name after `@modelcontextprotocol/server-`. */
import { fileURLToPath } from 'node:url'

export function packagedProgram(name) {
  return fileURLToPath(new URL(`../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`, import.meta.url))
}

/** An entry for mcp.json. */
export function packagedServer(name, ...args) {
  return { command: process.execPath, args: [packagedProgram(name), ...args] }
}
