import type { Problem } from '../../types'
import { t } from '../locale'
import { usePaged } from './controls/usePaged'

/** Entries that could not be read, and whatever the host refused us. Each message names its own file and line. */
export function Problems({ problems, warnings }: { problems: Problem[]; warnings: string[] }) {
  const [shown, more] = usePaged([...problems.map(({ error }) => error.message), ...warnings], 5)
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
