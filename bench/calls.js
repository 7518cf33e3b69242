/** Tool calls through `ctx.tools.execute`, beside the built-in client, in dsh's registry with nothing else loaded. */
import { compare } from './calls/compare.js'
import { sampleOf } from './lib/child.js'

const SIDE = new URL('calls/side.js', import.meta.url)

await compare((side, workload, entry) => sampleOf(SIDE, side, workload, JSON.stringify(entry)))
