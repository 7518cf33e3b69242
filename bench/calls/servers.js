/** The servers that the workloads name. */
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { packagedProgram, packagedServer } from '../../__test__/support/packaged.js'
import { startServer } from '../lib/child.js'

const SCRIPT = fileURLToPath(new URL('server.js', import.meta.url))
const FREE_PORT = new URL('../../__test__/fixtures/sdk/free-port.js', import.meta.url).href

/** Gives each server's entry for mcp.json. Those on HTTP run until `stop`. */
export async function startServers() {
  const ours = await startServer(SCRIPT, 'http')
  const options = { execArgv: ['--import', FREE_PORT], stdio: ['ignore', 'ignore', 'ignore', 'ipc'] }
  const everything = fork(packagedProgram('everything'), ['streamableHttp'], options)
  const [port] = await once(everything, 'message')
  return {
    entries: {
      http: { url: ours.url },
      stdio: { command: process.execPath, args: [SCRIPT, 'stdio'] },
      'everything over http': { url: `http://127.0.0.1:${port}/mcp` },
      'everything over stdio': packagedServer('everything'),
    },
    stop() {
      ours.stop()
      everything.disconnect()
    },
  }
}
