import { useRef, useState } from 'react'
import { useAction } from './useAction'

/** A setting that shows the user's choice at once, and the saved value again if saving fails. */
export function useChoice<Value>(saved: Value, save: (value: Value) => Promise<unknown>) {
  const [pending, setPending] = useState<{ value: Value }>()
  const action = useAction()
  // Arrow keys choose faster than we save, and the last choice must be the last one written.
  const saving = useRef(Promise.resolve())

  function choose(value: Value) {
    const choice = { value }
    setPending(choice)
    saving.current = saving.current.then(async () => {
      await action.run(() => save(value))
      setPending(latest => (latest === choice ? undefined : latest))
    })
  }

  return { value: pending ? pending.value : saved, choose, error: action.error }
}
