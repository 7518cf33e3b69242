// trust.

import { EXIT, YES, misuse } from './command.js'
import { canAsk, confirm, indent, print } from './terminal.js'

/** @import { PendingEntry } from '../../types.js' */

/** @type {import('./command.js').Command} */
export const trust = {
  summary: "Review and approve the servers that this directory's files define",
  usage: ['[SERVER...] [--yes]', '--revoke'],
  details: `Each entry is shown whole. An approval holds for the entry as it is: any change asks again.

  -y, --yes  Approve without the question
  --revoke   Withdraw every approval for this directory`,
  words: [0, Infinity],
  options: { ...YES, revoke: { type: 'boolean' } },
  async run({ hub, workspace, words: names, options, signal }) {
    if (options.revoke) {
      if (names.length > 0) throw misuse('--revoke takes no names. To stop one server, disable it.')
      const { entries } = await hub.request('trust', { workspace, trusted: false })
      return { data: { approved: [], pending: entries }, lines: [`No server of ${workspace} is approved now.`] }
    }
    for (const server of names) await hub.request('server', { server, workspace })
    const { entries } = await hub.request('pendingTrust', { workspace })
    const shown = entries.filter(entry => names.length === 0 || names.includes(entry.name))

    const allowed = []
    for (const entry of shown) {
      print(process.stderr, describe(entry))
      if (options.yes || (canAsk() && (await confirm(`Allow ${entry.name}?`, signal)))) allowed.push(entry)
    }
    const fingerprints = allowed.map(entry => entry.fingerprint)
    const { entries: pending } = await hub.request('trust', { workspace, fingerprints })
    const { problems } = await hub.request('servers', { workspace })

    const approved = allowed.map(entry => entry.name)
    const nothing = shown.length === 0
      ? 'No server here is waiting for approval.'
      : `Nothing was approved.${canAsk() ? '' : ' Give --yes to approve these.'}`
    const exit = problems.some(problem => problem.name === null) ? EXIT.failed : EXIT.ok
    return {
      data: { approved, pending, problems },
      lines: [approved.length > 0 ? `Approved ${approved.join(', ')}.` : nothing],
      warnings: problems.map(problem => problem.error.message),
      exit: allowed.length < shown.length ? EXIT.needsPerson : exit,
    }
  },
}

/** @param {PendingEntry} entry */
function describe({ name, file, spec, changed }) {
  const effect = spec.command ? 'run this command with your permissions' : 'connect, sending what is named here'
  const history = changed ? ' It has changed since you approved it.' : ''
  return [`${name}, from ${file}, would ${effect}.${history}`, indent(JSON.stringify(spec, null, 2))]
}
