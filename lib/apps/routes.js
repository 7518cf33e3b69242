/** The routes that a card calls from dsh's page. An App's own frame cannot pass the fence in front of them. */

import { readFile } from 'node:fs/promises'
import { send } from '../api/http.js'
import { router } from '../api/route.js'

/** @import { Call } from '../api/route.js' */

/** @param {() => Promise<void>} refreshRows Runs before each request that goes on to a server. */
export function appRoutes(refreshRows) {
  /** @type {typeof run} */
  const reachServer = operation => call => refreshRows().then(() => run(operation)(call))

  const handler = router({
    'GET ': ({ hub, query }) => hub.request('listApps', { workspace: query.workspace }),
    'GET /app-host.js': async ({ response }) => {
      const script = await readFile(new URL('../app-host.js', import.meta.url))
      send(response, 200, { 'content-type': 'text/javascript; charset=utf-8' }, script)
    },
    'POST /open': reachServer('openApp'),
    'POST /request': reachServer('appRequest'),
    'POST /result': run('appResult'),
    'POST /state': run('setAppState'),
    'POST /context': run('setAppContext'),
    'POST /link': run('checkAppLink'),
  })
  return async (/** @type {Call} */ call) => handler(call)
}

/**
 * The hub checks the body.
 * @param {keyof import('../../types.js').Operations} operation
 * @returns {(call: Call) => Promise<unknown>}
 */
function run(operation) {
  return ({ hub, body, signal }) => hub.request(operation, body, { signal })
}
