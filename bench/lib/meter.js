/** What a piece of work costs this process. */
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setTimeout as sleep } from 'node:timers/promises'

/** Times are for each of the `count` calls that `work` makes. */
export async function meter(count, work) {
  const stalls = monitorEventLoopDelay({ resolution: 1 })
  stalls.enable()
  await sleep(5)
  const [startedAt, cpuBefore] = [performance.now(), process.cpuUsage()]
  await work(count)
  const [wall, { user, system }] = [performance.now() - startedAt, process.cpuUsage(cpuBefore)]
  await sleep(5)
  stalls.disable()
  return {
    wallMs: wall / count,
    cpuMs: (user + system) / 1000 / count,
    peakBytes: process.resourceUsage().maxRSS * 1024,
    stallMs: stalls.max / 1e6,
  }
}
