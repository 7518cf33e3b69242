/** Where the keyboard goes when the control that it was on has gone. */

export const HEADING_ID = 'mcp-native-heading'

export function cardButtonId(serverId: string) {
  return `mcp-native-server-${serverId}`
}

export function focusPage() {
  document.getElementById(HEADING_ID)?.focus({ preventScroll: true })
}

export function focusCard(serverId: string) {
  // The card may be drawn only in the coming frame.
  requestAnimationFrame(() => document.getElementById(cardButtonId(serverId))?.focus())
}
