/** Settings → MCP. */

import { Boundary } from '../Boundary'
import { type Context, addStyles, fillSlot } from '../host'
import { NAMESPACE, t } from '../locale'
import { Page } from './Page'
import { ActionButton } from './controls/ActionButton'
import controlStyles from './controls/controls.css'
import pageStyles from './page.css'
import { LiveProvider, useLiveLoads } from './useLive'

export function mountSettings(ctx: Context) {
  addStyles(ctx, pageStyles + controlStyles)
  const slot = { name: 'settings.section', id: 'mcp-native', order: 50, label: () => 'MCP', locale: NAMESPACE }
  fillSlot(ctx, slot.name, () => ctx.slots.register(slot, Section))
}

function Section() {
  return (
    <div className="mcp-settings">
      <LiveProvider value={useLiveLoads()}>
        <Boundary fallback={crashed}>
          <Page />
        </Boundary>
      </LiveProvider>
    </div>
  )
}

function crashed(error: unknown, retry: () => void) {
  return (
    <div role="alert" className="row">
      <p className="error grow">{t('page.crashed', { reason: String(error) })}</p>
      <ActionButton onClick={retry}>{t('retry')}</ActionButton>
    </div>
  )
}
