/** The workloads of `calls` in the whole headless dsh, where each call also passes dsh's other plugins. */
import assert from 'node:assert/strict'
import { createDsh } from '../__test__/support/dsh.js'
import { call } from '../__test__/support/model.js'
import { compare } from './calls/compare.js'
import { builtinConfig } from './calls/measure.js'

const PLUGIN = new URL('calls/plugin.js', import.meta.url).href

await compare(async (side, workload, entry) => {
  const insert = [{ id: 'bench', name: PLUGIN, config: { side, workload } }]
  if (side === 'built-in') insert.push({ id: side, name: '@deepseek-ai/dsh-mcp-client', config: builtinConfig(entry) })
  const patch = [{ id: 'mcp-native', disabled: side !== 'native' }, { insert }]
  const dsh = await createDsh({ mcp: { mcpServers: { bench: entry } }, patch })
  const { results, stderr } = await dsh.headless(call('benchmark')).finally(() => dsh.close())
  assert.match(results[0] ?? stderr, /^\{/)
  return JSON.parse(results[0])
})
