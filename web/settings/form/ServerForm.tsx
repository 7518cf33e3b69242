import { type FormEvent, useEffect, useRef, useState } from 'react'
import type { ServerView } from '../../../types'
import { t } from '../../locale'
import type { Entry } from '../client'
import { ActionButton } from '../controls/ActionButton'
import { Alert } from '../controls/Alert'
import { Field } from '../controls/Field'
import { Segments } from '../controls/Segments'
import { onEscape } from '../controls/escape'
import { explain } from '../headline'
import { useAction } from '../useAction'
import { SpecInput } from './SpecInput'
import { type Edits, applyEdits, invalid, isOAuth, textOf } from './edits'
import { type FormField, type Kind, fieldsOf, kindOf } from './fields'

interface Props {
  /** The server being edited; none for a new one. */
  saved?: ServerView
  save: (entry: Entry) => Promise<{ server: { id: string } }>
  /** With the server's id if it was saved. */
  onClose: (id?: string) => void
}

export function ServerForm({ saved, save, onClose }: Props) {
  const spec = saved?.spec ?? {}
  const [kind, setKind] = useState<Kind>(kindOf(spec))
  const [name, setName] = useState(saved?.name ?? '')
  const [token, setToken] = useState('')
  const [edits, setEdits] = useState<Edits>({})
  const { run, busy, error } = useAction()

  const fields = fieldsOf(kind)
  const errorOf = (path: string) => (error?.field === path ? explain(error) : undefined)
  const isPlaced = errorOf('name') || errorOf('token') || fields.some(({ path }) => errorOf(path))

  const form = useRef<HTMLFormElement>(null)
  useEffect(() => {
    const culprit = form.current?.querySelector<HTMLElement>('[aria-invalid="true"]')
    culprit?.closest('details')?.setAttribute('open', '')
    culprit?.focus()
  }, [error])

  function submit(event: FormEvent) {
    event.preventDefault()
    const saveEntry = async () => {
      if (!name.trim()) throw invalid(t('form.required'), 'name')
      const pasted = (kind === 'remote' && token.trim()) || undefined
      return save({ name: name.trim(), spec: applyEdits(spec, kind, edits), token: pasted })
    }
    void run(saveEntry, ({ server }) => onClose(server.id))
  }

  const inputs = (wanted: (field: FormField) => boolean | undefined) =>
    fields
      .filter(wanted)
      .map(field => (
        <SpecInput
          key={field.path}
          field={field}
          text={edits[field.path] ?? textOf(spec, field)}
          error={errorOf(field.path)}
          onChange={text => setEdits({ ...edits, [field.path]: text })}
        />
      ))

  return (
    <form ref={form} className="stack loose" onSubmit={submit} onKeyDown={onEscape(() => onClose())}>
      <Segments
        label={t('form.kind')}
        value={kind}
        options={[
          ['remote', t('kind.remote')],
          ['local', t('kind.local')],
        ]}
        onChange={setKind}
      />
      <div className="fields basic">
        <Field label={t('field.name')} error={errorOf('name')}>
          {control => <input {...control} autoFocus={!saved} value={name} onChange={e => setName(e.target.value)} />}
        </Field>
        {inputs(field => field.basic)}
        {kind === 'remote' && (
          <div className="wide">
            <Field label={t('field.token')} hint={t('hint.token')} error={errorOf('token')}>
              {control => (
                <input
                  {...control}
                  type="password"
                  autoComplete="new-password"
                  value={token}
                  onChange={event => setToken(event.target.value)}
                />
              )}
            </Field>
          </div>
        )}
      </div>
      <details>
        <summary>{t('form.more')}</summary>
        <div className="fields">{inputs(field => !field.basic && !isOAuth(field.path))}</div>
      </details>
      {kind === 'remote' && (
        <details>
          <summary>{t('form.oauth')}</summary>
          <div className="fields">{inputs(field => isOAuth(field.path))}</div>
        </details>
      )}
      {!isPlaced && <Alert error={error} />}
      <div className="row end">
        <ActionButton onClick={() => onClose()}>{t('cancel')}</ActionButton>
        <ActionButton type="submit" variant="primary" busy={busy}>
          {t('save')}
        </ActionButton>
      </div>
    </form>
  )
}
