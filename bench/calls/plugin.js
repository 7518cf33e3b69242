/** A dsh plugin whose tool `benchmark` times one workload as the calling agent, and gives the figures as JSON. */
import { measure, registerFloor } from './measure.js'

export const inject = ['tools']

export function apply(ctx, { side, workload }) {
  if (side === 'floor') registerFloor(ctx, workload)
  ctx.tools.register({
    name: 'benchmark',
    description: 'Times a workload',
    parameters: { type: 'object' },
    output: { schema: {}, render: (_args, figures) => [{ type: 'text', text: JSON.stringify(figures) }] },
    execute: (_args, { agent }) => measure(ctx, agent, side, workload),
  })
}
