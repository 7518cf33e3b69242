/** Calls that become tasks, in the modern extension and in the 2025-11-25 form. */
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { SILENCE, rpcError, textResult } from '../fixtures/scripted/index.js'
import { until } from '../support/hub.js'
import { connect } from './support.js'

const task = fields => ({ taskId: 'task-1', status: 'working', pollIntervalMs: 1, ...fields })
const done = task({ status: 'completed', result: textResult('done') })

const modern = (transport, get) => ({
  transport,
  era: 'modern',
  tools: { work: () => task({ resultType: 'task' }) },
  on: { 'tasks/get': get, 'tasks/update': () => ({}), 'tasks/cancel': () => ({}) },
})

const legacy = result => ({
  capabilities: { tools: {}, tasks: { cancel: {}, requests: { tools: { call: {} } } } },
  tools: {
    work: { execution: { taskSupport: 'required' }, run: (_, { params }) => params.task && { task: task() } },
    optional: { execution: { taskSupport: 'optional' }, run: (_, { params }) => `${params.task}` },
  },
  on: { 'tasks/get': () => task(), 'tasks/result': result, 'tasks/cancel': () => ({}) },
})

describe('tasks', { concurrency: 6 }, () => {
  for (const transport of ['stdio', 'http']) {
    test(`modern ${transport}: a task is polled to its result, and each question is answered once`, async t => {
      const asks = task({
        status: 'input_required',
        inputRequests: { ok: { method: 'elicitation/create', params: {} } },
      })
      const states = [task({ statusMessage: 'Halfway' }), asks, asks, done]
      const { server, call } = await connect(
        t,
        modern(transport, () => states.shift()),
      )
      const reports = []
      const context = { elicit: async () => ({ action: 'accept' }), onProgress: ({ message }) => reports.push(message) }
      assert.equal(await call('work', {}, context), 'done')
      assert.deepEqual(reports, ['Halfway'])
      const updates = server.received('tasks/update')
      assert.deepEqual(
        updates.map(({ params }) => params.inputResponses),
        [{ ok: { action: 'accept' } }],
      )
      if (transport === 'http') assert.equal(updates[0].headers['mcp-name'], 'task-1')
    })
  }

  test('a task that fails, or that the server cancels, is an error with its reason', async t => {
    const states = [
      task({ status: 'failed', error: { code: 7, message: 'Disk full' } }),
      task({ status: 'cancelled', statusMessage: 'By an admin' }),
    ]
    const { call } = await connect(
      t,
      modern('stdio', () => states.shift()),
    )
    await assert.rejects(call('work'), { message: /7: Disk full/ })
    await assert.rejects(call('work'), { message: /cancelled.*By an admin/ })
  })

  test('a task outlives the timeout while it answers polls, and outlives a broken poll', async t => {
    let polls = 0
    const get = (_, poll) => (++polls === 1 ? poll.hangUp() : polls < 5 ? task({ pollIntervalMs: 60_000 }) : done)
    const { server, call } = await connect(t, modern('http', get), { entry: { timeout: 2500 } })
    assert.equal(await call('work'), 'done')
    assert.equal(server.received('tools/call').length, 1)
  })

  test('a task whose server has gone is not started again', async t => {
    const { server, call } = await connect(
      t,
      modern('http', () => (server.stop(), SILENCE)),
      { entry: { timeout: 4000 } },
    )
    await assert.rejects(call('work'), { code: 'outcome_unknown' })
    assert.equal(server.received('tools/call').length, 1)
  })

  test('a task is taken up again when its HTTP server comes back', async t => {
    let isBack = false
    const get = () => (isBack ? done : (server.stop(), SILENCE))
    const { server, hub, call } = await connect(t, modern('http', get))
    const result = call('work')
    await hub.reaches('demo', 'error')
    isBack = true
    await server.restart()
    assert.equal(await result, 'done')
    assert.deepEqual([server.received('tools/call').length, server.received('tasks/cancel')], [1, []])
  })

  for (const [era, script] of Object.entries({ modern: get => modern('stdio', get), legacy })) {
    const inFirstProcess = exchange => exchange.session.id === 'session-1'

    test(`${era}: a task is taken up again by a new process that knows it`, async t => {
      const outcome = era === 'modern' ? done : done.result
      const { server, call } = await connect(
        t,
        script((_, exchange) => (inFirstProcess(exchange) ? exchange.hangUp() : outcome)),
      )
      assert.equal(await call('work'), 'done')
      assert.deepEqual([server.opened(), server.received('tools/call').length], [2, 1])
    })

    test(`${era}: a task that the new process does not know has an unknown outcome`, async t => {
      const answer = (_, exchange) =>
        inFirstProcess(exchange) ? exchange.hangUp() : Promise.reject(rpcError(-32602, 'No such task'))
      const { server, call } = await connect(t, script(answer))
      server.script.on['tasks/get'] = answer
      await assert.rejects(call('work'), { code: 'outcome_unknown', message: /No such task/ })
      assert.equal(server.received('tools/call').length, 1)
    })
  }

  test('a task that ends its process each time is given up', async t => {
    const { server, call } = await connect(
      t,
      modern('stdio', (_, poll) => poll.hangUp()),
    )
    await assert.rejects(call('work'), { code: 'outcome_unknown' })
    assert.deepEqual([server.received('tools/call').length, server.received('tasks/get').length], [1, 6])
  })

  test('legacy: a tool that requires a task gets one, and no other does', async t => {
    const { call } = await connect(
      t,
      legacy(({ taskId }) => textResult(taskId)),
    )
    assert.deepEqual([await call('work'), await call('optional')], ['task-1', 'undefined'])
  })

  for (const [era, script] of Object.entries({
    modern: modern('stdio', () => task()),
    legacy: legacy(() => SILENCE),
  })) {
    test(`${era}: giving up cancels the task`, async t => {
      const { server, call } = await connect(t, script)
      const controller = new AbortController()
      const given = assert.rejects(call('work', {}, { signal: controller.signal }), { code: 'cancelled' })
      await until(() => server.received('tasks/get').length > 0)
      controller.abort()
      await given
      assert.equal((await until(() => server.received('tasks/cancel')[0])).params.taskId, 'task-1')
    })
  }
})
