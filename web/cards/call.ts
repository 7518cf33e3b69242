/** A tool call as a row needs it, read from the host's block. */

import type { AppTool } from '../../types'

export const BROKER = 'mcp_execute_tool'

const STOP_CODES = ['interrupted', 'ABORTED', 'ABORTED_BEFORE_DISPATCH']

export interface Block {
  /** Absent while the call runs. */
  kind?: string
  argsRaw?: string
  /** Null when the call itself is on an earlier page of the conversation. */
  call?: { argsRaw: string } | null
  content?: readonly { type: string; text?: string }[]
  isError?: boolean
  error?: { code?: string }
  meta?: { mcpApp?: string }
}

export type App = Omit<AppTool, 'name'>

export interface Call {
  state: 'running' | 'done' | 'failed' | 'stopped'
  /** The public name of the tool that ran, also when the broker ran it. */
  name: string
  /** Undefined while the model is still writing them, or when they are not an object. */
  arguments?: Record<string, unknown>
  argumentsText: string
  text: string
  /** What the host's log holds for the App, so that the card needs neither the catalog nor a second call. */
  saved?: App & ({ result: unknown } | { resultKey: string })
}

export function readCall(toolName: string, block: Block): Call {
  const written = (block.call ?? block).argsRaw ?? ''
  const outer = asObject(written)
  const brokered = toolName === BROKER && typeof outer?.name === 'string'
  const args = brokered ? asObject(outer.arguments ?? {}) : outer
  return {
    state: stateOf(block),
    name: brokered ? String(outer.name) : toolName,
    arguments: args,
    argumentsText: args ? JSON.stringify(args, null, 2) : written,
    text: (block.content ?? []).map(part => part.text ?? `[${part.type}]`).join('\n'),
    saved: asObject(block.meta?.mcpApp) as Call['saved'],
  }
}

function stateOf({ kind, isError, error }: Block): Call['state'] {
  if (kind !== 'tool-result') return 'running'
  if (STOP_CODES.includes(error?.code ?? '')) return 'stopped'
  return isError ? 'failed' : 'done'
}

function asObject(value: unknown): Record<string, unknown> | undefined {
  try {
    const parsed = typeof value === 'string' ? JSON.parse(value) : value
    return parsed && typeof parsed === 'object' && !Array.isArray(parsed) ? parsed : undefined
  } catch {
    return undefined
  }
}
