import { useState } from 'react'
import type { ApiError } from '../api'
import { useRefresh } from './useLive'

/** Runs what the user asked for, and holds whether it is under way and how it failed. */
export function useAction() {
  const refresh = useRefresh()
  const [busy, setBusy] = useState(false)
  const [error, setError] = useState<ApiError>()

  /** `then` runs on success, once the page shows the outcome. Never rejects. */
  async function run<Result>(work: () => Promise<Result>, then?: (result: Result) => void) {
    setBusy(true)
    setError(undefined)
    try {
      const result = await work()
      await refresh()
      then?.(result)
      return result
    } catch (cause) {
      setError(cause as ApiError)
      return undefined
    } finally {
      setBusy(false)
    }
  }

  return { run, busy, error, dismiss: () => setError(undefined) }
}

export type Action = ReturnType<typeof useAction>
