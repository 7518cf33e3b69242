/** The real servers that are installed from npm, by the part of their name after `@modelcontextprotocol/server-`. */
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'

export function packagedProgram(name) {
  return fileURLToPath(new URL(`../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`, import.meta.url))
}

/** An entry for mcp.json. */
export function packagedServer(name, ...args) {
  return { command: process.execPath, args: [packagedProgram(name), ...args] }
}

/** server-everything on a free loopback port, until `t.after`. `transport` is `streamableHttp` or `sse`. */
export async function everythingOverHttp(t, transport) {
  const execArgv = ['--import', new URL('../fixtures/sdk/free-port.js', import.meta.url).href]
  const stdio = ['ignore', 'ignore', 'ignore', 'ipc']
  const child = fork(packagedProgram('everything'), [transport], { execArgv, stdio })
  t.after(() => child.kill('SIGKILL'))
  const [port] = await once(child, 'message')
  return { url: `http://127.0.0.1:${port}${transport === 'sse' ? '/sse' : '/mcp'}` }
}
