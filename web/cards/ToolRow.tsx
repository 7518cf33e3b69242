/** A tool call's row: one line that opens onto the arguments and the result, then the App if there is one. */

import { StateDot } from '@deepseek-ai/dsh-client-ui-primitives'
import { useMemo, useState } from 'react'
import { Boundary } from '../Boundary'
import { t } from '../locale'
import { TextBox } from '../LongText'
import { Card, Unavailable } from './Card'
import { type App, type Block, type Call, readCall } from './call'
import { type Sessions, sendAsUser } from './sessions'

const DOTS = { running: 'ongoing', done: 'done', failed: 'error', stopped: 'warning' } as const
const SUMMARY_LENGTH = 200

export interface RowProps {
  callId: string
  toolName: string
  block: Block
  sessionId: string
  cwd?: string
}

interface Props extends RowProps {
  sessions: Sessions
  findApp(name: string): App | undefined
}

export function ToolRow({ callId, toolName, block, sessionId, cwd, sessions, findApp }: Props) {
  const call = useMemo(() => readCall(toolName, block), [toolName, block])
  const app = call.saved ?? findApp(call.name)
  const [expanded, setExpanded] = useState(false)

  // A call that never got a result has nothing for an App, unless the App is already up and must be told.
  const hasInput = call.state === 'running' ? !!call.arguments : call.state === 'done' || !!call.saved
  const [shown, setShown] = useState(false)
  if (app && hasInput && !shown) setShown(true)

  return (
    <div className="mcp-card" data-state={call.state}>
      <button type="button" className="heading" aria-expanded={expanded} onClick={() => setExpanded(!expanded)}>
        <span className="dot">
          <StateDot state={DOTS[call.state]} />
        </span>
        <span className="name">{app ? `${app.server} · ${app.tool}` : call.name}</span>
        <span className="summary">{summaryOf(call).slice(0, SUMMARY_LENGTH)}</span>
      </button>
      {expanded && <Details call={call} />}
      {app && shown && (
        <Boundary fallback={(error, retry) => <Unavailable reason={String(error)} call={call} retry={retry} />}>
          <Card
            app={app}
            id={{ server: app.serverId, workspace: cwd, conversation: sessionId, call: callId }}
            call={call}
            send={text => sendAsUser(sessions, sessionId, text)}
          />
        </Boundary>
      )}
    </div>
  )
}

function summaryOf({ state, text }: Call) {
  if (state === 'running') return t('card.running')
  return state === 'stopped' ? t('card.stopped') : text
}

function Details({ call }: { call: Call }) {
  return (
    <dl className="details">
      <dt>{t('card.arguments')}</dt>
      <dd>
        <TextBox text={call.argumentsText} />
      </dd>
      {call.state !== 'running' && (
        <>
          <dt>{t(call.state === 'done' ? 'card.result' : 'card.error')}</dt>
          <dd>
            <TextBox text={call.text} />
          </dd>
        </>
      )}
    </dl>
  )
}
