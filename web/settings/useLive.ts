/** Data that follows the host. The page watches for changes once, and every open part of it then loads again. */

import { createContext, useContext, useEffect, useMemo, useRef, useState } from 'react'
import { RETRY_MS, followChanges } from '../api'

type Load = () => Promise<void>

const Loads = createContext(new Set<Load>())

export const LiveProvider = Loads.Provider

const loadAll = (loads: Set<Load>) => Promise.all([...loads].map(load => load()))

/** The value for `LiveProvider`. */
export function useLiveLoads() {
  const loads = useMemo(() => new Set<Load>(), [])
  useEffect(() => followChanges(() => loadAll(loads)), [loads])
  return loads
}

/** Loads everything again now, so that the user's own change shows before its button is released. */
export function useRefresh() {
  const loads = useContext(Loads)
  return () => loadAll(loads)
}

/** `key` names what `fetch` gives. The last value stays after a failure, and is `stale` while it is another key's. */
export function useLive<Value>(key: string, fetch: (signal: AbortSignal) => Promise<Value>) {
  const loads = useContext(Loads)
  const [state, setState] = useState<{ key?: string; value?: Value; error?: Error }>({})
  const latestFetch = useRef(fetch)
  latestFetch.current = fetch

  useEffect(() => {
    const unmounted = new AbortController()
    let [started, shown] = [0, 0]
    let retry: number | undefined
    const load = async () => {
      const turn = ++started
      const show = (next: typeof state) => {
        // Replies can overtake one another.
        if (turn < shown || unmounted.signal.aborted) return
        shown = turn
        clearTimeout(retry)
        if (next.error) retry = setTimeout(load, RETRY_MS)
        setState(last => ({ ...last, ...next }))
      }
      try {
        show({ key, value: await latestFetch.current(unmounted.signal), error: undefined })
      } catch (error) {
        show({ error: error as Error })
      }
    }
    loads.add(load)
    void load()
    return () => {
      loads.delete(load)
      unmounted.abort()
      clearTimeout(retry)
    }
  }, [key, loads])

  return { value: state.value, error: state.error, stale: state.key !== key }
}
