/**
 * Text of any length, for an element that keeps its line breaks. A browser's time to lay out one paragraph can grow
 * with the square of its length, so the text is set in pieces, and only those in sight are laid out.
 */

import { type CSSProperties, memo } from 'react'

/** The rest, or whole lines, or whole words, or as much of one word as fits. */
const PIECE = /.{1,2000}$|.{1,2000}\n|.{1,2000}\s|.{1,2000}/gsu
/** These fill the box at its end. If they grew as they came into sight, a jump to the end would fall short. */
const LAST_PIECES = 3

/** Inline, since a block would add a line break to the text when it is copied. */
const LAID_OUT: CSSProperties = { display: 'inline-block', width: '100%', verticalAlign: 'top' }
const DEFERRED: CSSProperties = { ...LAID_OUT, contentVisibility: 'auto', containIntrinsicHeight: 'auto 400px' }

export const LongText = memo(function LongText({ text }: { text: string }) {
  const pieces = text.match(PIECE) ?? []
  if (pieces.length < 2) return text
  return pieces.map((piece, index) => (
    <span key={index} style={index < pieces.length - LAST_PIECES ? DEFERRED : LAID_OUT}>
      {piece}
    </span>
  ))
})

/** Text in a box that scrolls, also from the keyboard. */
export function TextBox({ text }: { text: string }) {
  return (
    <pre tabIndex={0}>
      <LongText text={text} />
    </pre>
  )
}
