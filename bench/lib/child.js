/** The other processes of a benchmark. */
import assert from 'node:assert/strict'
import { fork } from 'node:child_process'
import { once } from 'node:events'

/** Starts an HTTP server's script, and gives its address. */
export async function startServer(script, ...args) {
  const child = fork(script, args)
  const [url] = await once(child, 'message')
  return { url, stop: () => child.disconnect() }
}

/** Runs a script to its end, and gives the figures that it sent. */
export async function sampleOf(script, ...args) {
  const child = fork(script, args)
  let sample
  child.on('message', message => (sample = message))
  const [code] = await once(child, 'close')
  assert.equal(code, 0, `${args.join(', ')} failed`)
  return sample
}
