import { type ReactNode, useId } from 'react'

export interface ControlProps {
  id: string
  'aria-invalid': boolean
  'aria-describedby': string | undefined
  autoComplete: 'off'
  spellCheck: false
}

interface Props {
  label: string
  hint?: string
  error?: string
  children: (control: ControlProps) => ReactNode
}

/** A label, a control, and below it the error or else the hint. */
export function Field({ label, hint, error, children }: Props) {
  const id = useId()
  const note = error ?? hint
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({
        id,
        'aria-invalid': !!error,
        'aria-describedby': note && `${id}-note`,
        autoComplete: 'off',
        spellCheck: false,
      })}
      {note && (
        <p id={`${id}-note`} className={error ? 'error' : 'hint'} role={error ? 'alert' : undefined}>
          {note}
        </p>
      )}
    </div>
  )
}
