// login and logout.

import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../errors.js'
import { failure } from './command.js'
import { connect } from './servers.js'
import { canAsk, counted, print, waiting } from './terminal.js'

/** @import { Command, Invocation } from './command.js' */

const POLL_MS = 100

/** @type {Command} */
export const login = {
  summary: 'Sign in to a server',
  usage: ['SERVER [--no-browser]'],
  details: `If your browser is on another machine, it ends at an address that does not load. Paste that address here.
The variable BROWSER chooses the program that opens the page.`,
  words: [1, 1],
  options: { 'no-browser': { type: 'boolean' } },
  async run(invocation) {
    const { hub, workspace, words: [server], options, signal } = invocation
    const request = hub.request('login', { server, workspace, openBrowser: !options['no-browser'] }, { signal })
    const { authorizeUrl, userCode, opened } = await waiting(() => `Finding out how ${server} signs in`, request)
    print(process.stderr, [
      opened ? 'Sign in on the page that has opened, or at:' : 'Sign in at:',
      authorizeUrl,
      userCode ? `Enter the code ${userCode} there.` : 'If it ends at a page that does not load, paste its address.',
    ])
    // On a terminal, progress would overwrite what is being pasted.
    const finished = finishLogin(invocation)
    await (canAsk() ? finished : waiting(() => 'Waiting for you to sign in', finished))
    const view = await connect(invocation, server)
    return { data: view, lines: [`Signed in to ${view.name}, which has ${counted(view.toolCount, 'tool')}.`] }
  },
}

/**
 * Waits for the browser to come back, or for its last address to be pasted.
 * @param {Invocation} invocation
 */
async function finishLogin({ hub, workspace, words: [server], signal }) {
  const reader = createInterface({ input: process.stdin, terminal: false })
  /** @type {string[]} */
  const pasted = []
  reader.on('line', line => line.trim() && pasted.push(line.trim()))
  try {
    for (;;) {
      const { oauth } = await hub.request('server', { server, workspace })
      if (!oauth?.loginPending) {
        if (oauth?.lastLogin?.ok) return
        const { code = 'login_aborted', message = 'The login did not finish. Try again.' } = oauth?.lastLogin ?? {}
        throw failure({ code, message })
      }
      const redirectUrl = pasted.shift()
      if (redirectUrl === undefined) await sleep(POLL_MS, undefined, { signal })
      else await hub.request('completeLogin', { server, workspace, redirectUrl }, { signal }).catch(explain)
    }
  } finally {
    reader.close()
  }
}

/**
 * A wrong paste leaves the login pending, so the person can try again.
 * @param {unknown} error
 */
function explain(error) {
  print(process.stderr, [messageOf(error)])
}

/** @type {Command} */
export const logout = {
  summary: 'Sign out of a server, and ask its provider to revoke the login',
  usage: ['SERVER'],
  words: [1, 1],
  async run({ hub, workspace, words: [server], signal }) {
    const request = hub.request('logout', { server, workspace }, { signal })
    const data = await waiting(() => `Signing out of ${server}`, request)
    return { data, lines: [`Signed out of ${server}.${data.revoked ? ' Its provider has revoked the login.' : ''}`] }
  },
}
