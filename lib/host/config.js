// The row's config. A value of the wrong kind counts as unset, because a row that fails validation stops dsh.

import { importHostPackage } from './packages.js'

/**
 * @typedef {object} RowConfig
 * @property {unknown} toolCallTimeoutMs The hub judges it, as it does `undermind`.
 * @property {string[]} publicOrigins
 * @property {{ sandboxPort: number, servers: string[], registerTools: boolean }} apps
 * @property {false | Record<string, any> | undefined} undermind
 */

const MAX_PORT = 65535

const z = (await importHostPackage('schemastery'))?.default
const names = z?.union([z.array(z.any()), z.string()]).loose()

/** Describes the fields to the host's config editors; `readConfig` decides what they mean. */
export const Config = z?.object({
  toolCallTimeoutMs: z.union([z.number(), z.string()]).loose()
    .description('Time allowed for a tool call whose server sets no timeout, in milliseconds. 60000 when unset.'),
  publicOrigins: names
    .description('Origins other than loopback from which this dsh is reached, such as a reverse proxy.'),
  apps: z.object({
    sandboxPort: z.natural().loose().description('The loopback port of the App sandbox. 0 picks a free one.'),
    servers: names.description('The servers whose Apps are shown. Empty means all.'),
    registerTools: z.boolean().loose().description('Serve the tools of disabled built-in MCP rows.'),
  }).loose(),
  undermind: z.any().description('false, or fields that override the "undermind" section of mcp.json.'),
}).loose()

/**
 * @param {any} row What the host passed to `apply`, validated or not.
 * @returns {RowConfig}
 */
export function readConfig(row) {
  const { toolCallTimeoutMs, publicOrigins, apps, undermind } = row ?? {}
  const port = apps?.sandboxPort
  return {
    toolCallTimeoutMs,
    publicOrigins: strings(publicOrigins),
    apps: {
      sandboxPort: Number.isInteger(port) && port >= 0 && port <= MAX_PORT ? port : 0,
      servers: strings(apps?.servers),
      registerTools: apps?.registerTools === true,
    },
    undermind: undermind ?? undefined,
  }
}

/**
 * One name stands for a list of one: read as unset, an allow-list would admit everything.
 * @param {unknown} list
 */
function strings(list) {
  return [list ?? []].flat().map(String)
}
