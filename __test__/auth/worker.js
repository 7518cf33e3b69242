/** A process with a hub of its own on a shared home. It runs each order of its parent, and reports the outcome. */
import { createHub } from '../support/hub.js'

const hub = createHub({ after: dispose => process.on('disconnect', dispose) }, { home: process.argv[2] })
const attempt = work => work.catch(error => `${error.code}: ${error.message}`)

const ORDERS = {
  calls: count => Promise.all(Array.from({ length: count }, () => attempt(hub.text('mcp__docs__whoami')))),
  async refreshForever() {
    for (;;) await hub.request('refresh', { server: 'docs' })
  },
}

process.on('message', async ([order, argument]) => process.send(await ORDERS[order](argument)))
await hub.settle()
process.send('ready')
