import { useEffect, useState } from 'react'
import { type PastePreview, client } from '../client'

const PAUSE_MS = 250

/** What adding `text` would do, found once typing pauses. The last answer stays meanwhile, so that nothing jumps. */
export function usePreview(text: string) {
  const [preview, setPreview] = useState<PastePreview>()

  useEffect(() => {
    if (!text.trim()) return setPreview(undefined)
    const superseded = new AbortController()
    const timer = setTimeout(async () => {
      const next = await client
        .preview(text, superseded.signal)
        .catch((error: Error) => ({ servers: [], problems: [error.message] }))
      if (!superseded.signal.aborted) setPreview(next)
    }, PAUSE_MS)
    return () => {
      clearTimeout(timer)
      superseded.abort()
    }
  }, [text])

  return preview
}
