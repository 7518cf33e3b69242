import { useState } from 'react'
import type { ServerView } from '../../types'
import { t } from '../locale'
import { ServerCard } from './card/ServerCard'
import { statusText } from './card/status'
import { formatTarget } from './format'

const FILTER_FROM = 9

export function ServerList({ servers, workspace }: { servers: ServerView[]; workspace?: string }) {
  const [filter, setFilter] = useState('')
  const wanted = filter.trim().toLowerCase()
  const matches = (server: ServerView) =>
    `${server.name} ${formatTarget(server.spec)} ${statusText(server)}`.toLowerCase().includes(wanted)
  const shown = servers.filter(matches)
  if (servers.length === 0) return null

  return (
    <>
      {(servers.length >= FILTER_FROM || filter) && (
        <input
          type="search"
          aria-label={t('servers.filter')}
          placeholder={t('servers.filterHint', { count: servers.length })}
          value={filter}
          onChange={event => setFilter(event.target.value)}
        />
      )}
      {shown.length === 0 && <p className="hint">{t('list.noMatch')}</p>}
      <ul className="stack">
        {shown.map(server => (
          <ServerCard key={server.id} server={server} workspace={workspace} />
        ))}
      </ul>
    </>
  )
}
