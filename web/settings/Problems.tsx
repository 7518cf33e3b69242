import { t } from '../locale'
import type { PageState } from './client'
import { usePaged } from './controls/usePaged'

/** Entries and fields that could not be read, and whatever the host refused us. Each message names its own file and line. */
export function Problems({ state: { problems, warnings, refusals } }: { state: PageState }) {
  const messages = [...problems, ...warnings].map(({ error }) => error.message)
  const [shown, more] = usePaged([...messages, ...refusals], 5)
  if (shown.length === 0) return null
  return (
    <section role="alert" className="panel attention stack">
      <h3>{t('problems.title')}</h3>
      {shown.map((message, index) => (
        <p key={index} className="note">
          {message}
        </p>
      ))}
      {more}
    </section>
  )
}
