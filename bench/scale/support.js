/** The server that every subject talks to, and the stopwatch. */
import { startServer } from '../lib/child.js'
import { median } from '../lib/report.js'

const { url, stop } = await startServer(new URL('server.js', import.meta.url))

export const stopServer = stop
export const FIRST_TOOL = 'mcp__s0__create_issue_0'

export const urlOf = (name, { tools = 10, depth = 2 } = {}) => `${url}/${tools}/${depth}/${name}`

/** An mcp.json with `count` servers. */
export function mcpWith(count, { tools, depth, enabled, onDemand } = {}) {
  const entry = (_, index) => [`s${index}`, { url: urlOf(index, { tools, depth }), enabled }]
  return { undermind: false, onDemand, mcpServers: Object.fromEntries(Array.from({ length: count }, entry)) }
}

export async function time(work, repeats = 1) {
  const samples = []
  for (let count = 0; count < repeats; count++) {
    const startedAt = performance.now()
    await work(count)
    samples.push(performance.now() - startedAt)
  }
  return median(samples)
}
