/** The servers that the workloads name. */
import { fileURLToPath } from 'node:url'
import { everythingOverHttp, packagedServer } from '../../__test__/support/packaged.js'
import { startServer } from '../lib/child.js'

const SCRIPT = fileURLToPath(new URL('server.js', import.meta.url))

/** Gives each server's entry for mcp.json. Those on HTTP run until `stop`. */
export async function startServers() {
  const ours = await startServer(SCRIPT, 'http')
  const stops = [ours.stop]
  return {
    entries: {
      http: { url: ours.url },
      stdio: { command: process.execPath, args: [SCRIPT, 'stdio'] },
      'everything over http': await everythingOverHttp({ after: stop => stops.push(stop) }, 'streamableHttp'),
      'everything over stdio': packagedServer('everything'),
    },
    stop: () => stops.forEach(stop => stop()),
  }
}
