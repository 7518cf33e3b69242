/** What is timed. `calls` are timed after `warmUp` untimed ones; `program` calls as Code mode does. */
const small = { tool: 'echo', warmUp: 1000, calls: 3000 }
const large = { warmUp: 2, calls: 8 }

export const WORKLOADS = {
  'small HTTP call, one at a time': { ...small, transport: 'http' },
  'small HTTP call, ten at once': { ...small, transport: 'http', atOnce: 10 },
  'small stdio call': { ...small, transport: 'stdio' },
  '10,000 structured rows': { ...large, transport: 'http', tool: 'rows' },
  '8 MB of text over stdio': { ...large, transport: 'stdio', tool: 'text' },
  'the same from a tool with an App': { ...large, transport: 'stdio', tool: 'app' },
  '10,000 rows to a program': { ...large, transport: 'http', tool: 'rows', program: true },
}
