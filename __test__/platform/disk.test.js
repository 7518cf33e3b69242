// A full disk and a read-only home, for real: the scenarios mount a small file system in a namespace of their own.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'

const SCENARIOS = fileURLToPath(new URL('disk-scenarios.js', import.meta.url))
const UNSHARE = ['--user', '--map-root-user', '--mount']

const canMount = spawnSync('unshare', [...UNSHARE, 'mount', '-t', 'tmpfs', 'probe', '/tmp']).status === 0
const skip = !canMount && 'needs Linux user namespaces'

test('a full disk or a read-only home loses nothing and says why', { skip }, () => {
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined }
  const command = [process.execPath, '--test-reporter=spec', SCENARIOS]
  const run = spawnSync('unshare', [...UNSHARE, ...command], { env, encoding: 'utf8' })
  assert.equal(run.status, 0, run.stdout + run.stderr)
  assert.match(run.stdout, /pass [1-9]/)
})
