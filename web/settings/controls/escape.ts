import type { KeyboardEvent } from 'react'

/** A key handler that cancels on Escape, which would otherwise close the whole of Settings. */
export function onEscape(cancel: () => void) {
  return (event: KeyboardEvent) => {
    if (event.key !== 'Escape') return
    event.stopPropagation()
    if (!event.nativeEvent.isComposing) cancel()
  }
}
