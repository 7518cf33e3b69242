/**
 * Text of any length, for an element that keeps its line breaks. A browser's time to lay out one paragraph can grow
 * with the square of its length, so the text is set in pieces, and only those in sight are laid out.
 */

import { type CSSProperties, memo } from 'react'

/** The rest, or whole lines, or as much of one line as fits. */
const PIECE = /.{1,2000}$|.{1,2000}\n|.{1,2000}/gsu

/** Inline, since a block would add a line break to the text when it is copied. */
const STYLE: CSSProperties = {
  display: 'inline-block',
  width: '100%',
  verticalAlign: 'top',
  contentVisibility: 'auto',
  containIntrinsicHeight: 'auto 400px',
}

export const LongText = memo(function LongText({ text }: { text: string }) {
  const pieces = text.match(PIECE) ?? []
  if (pieces.length < 2) return text
  return pieces.map((piece, index) => (
    <span key={index} style={STYLE}>
      {piece}
    </span>
  ))
})
