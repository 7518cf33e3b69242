/** Gives each tool that has an App a row of ours. The host matches rows by exact name, so the names must be fetched. */

import { useSyncExternalStore } from 'react'
import type { AppList, AppTool } from '../../types'
import { type ApiError, followChanges, request } from '../api'
import { type Context, addStyles, contained, fillSlot } from '../host'
import { NAMESPACE } from '../locale'
import { BROKER } from './call'
import styles from './cards.css'
import { type Sessions, currentSession } from './sessions'
import { type RowProps, ToolRow } from './ToolRow'

const SLOT = 'tool.call.toolview'
/** The lowest is drawn, and an equal one throws. So a plugin with a row of its own for a tool keeps it. */
const PRIORITY = 10

export function mountCards(ctx: Context) {
  addStyles(ctx, styles)
  ctx.inject<{ sessions: Sessions }>(['sessions'], scope => {
    contained(() => fillSlot(scope, SLOT, () => registerRows(scope, scope.sessions)))
  })
}

function registerRows(ctx: Context, sessions: Sessions) {
  // Nothing is forgotten, so a card stays when its server goes away or is signed out.
  let known = new Map<string, AppTool>()
  const keyOf = (workspace: string | undefined, name: string) => `${workspace ?? ''}\0${name}`
  const listeners = new Set<() => void>()
  const subscribe = (listener: () => void) => {
    listeners.add(listener)
    return () => listeners.delete(listener)
  }

  function Row(props: RowProps) {
    const apps = useSyncExternalStore(subscribe, () => known)
    return <ToolRow {...props} sessions={sessions} findApp={name => apps.get(keyOf(props.cwd, name))} />
  }

  const rows = new Map<string, (() => void) | undefined>()
  const stop = followApps(sessions, (workspace, apps) => {
    if (apps.length === 0) return
    known = new Map([...known, ...apps.map(app => [keyOf(workspace, app.name), app] as const)])
    for (const listener of listeners) listener()
    for (const key of [BROKER, ...apps.map(app => app.name)]) {
      if (rows.has(key)) continue
      rows.set(
        key,
        contained(() => ctx.slots.register({ name: SLOT, key, priority: PRIORITY, locale: NAMESPACE }, Row)),
      )
    }
  })
  return () => {
    stop()
    for (const dispose of rows.values()) dispose?.()
  }
}

/** Reports the Apps of the conversation on screen. An idle page whose servers are all listed holds no request open. */
function followApps(sessions: Sessions, report: (workspace: string | undefined, apps: AppTool[]) => void) {
  let following: { key: string; stop?: () => void } | undefined
  const follow = () => {
    const session = currentSession(sessions)
    const key = JSON.stringify([session?.cwd, session?.running])
    if (key === following?.key) return
    following?.stop?.()
    following = { key }
    if (!session) return
    const stop = followChanges(async signal => {
      try {
        const { apps, pending } = await request<AppList>('GET', '/apps', { query: { workspace: session.cwd }, signal })
        report(session.cwd, apps)
        if (!pending && !session.running) stop()
      } catch (error) {
        // This page will never be admitted. Any other failure is tried again.
        if ((error as ApiError).code !== 'forbidden') throw error
        stop()
      }
    })
    following.stop = stop
  }
  follow()
  const unsubscribe = sessions.list.subscribe(() => contained(follow))
  return () => {
    unsubscribe()
    following?.stop?.()
  }
}
