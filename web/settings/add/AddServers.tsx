import { useState } from 'react'
import { t } from '../../locale'
import { client } from '../client'
import { ActionButton } from '../controls/ActionButton'
import { focusCard, focusPage } from '../focus'
import { ServerForm } from '../form/ServerForm'
import { ImportPanel } from './ImportPanel'
import { PasteBox } from './PasteBox'

const EXAMPLES = [
  'https://mcp.example.com/mcp',
  'npx -y @modelcontextprotocol/server-memory',
  '{"mcpServers": {"fetch": {"command": "uvx", "args": ["mcp-server-fetch"]}}}',
]

interface Props {
  workspace?: string
  /** There are no servers yet, so give examples, and show what other clients have without being asked. */
  isFirst: boolean
}

/** The three ways to add servers. */
export function AddServers({ workspace, isFirst }: Props) {
  const [panel, setPanel] = useState<'form' | 'import' | 'offer' | undefined>(isFirst ? 'offer' : undefined)
  const toggle = (wanted: 'form' | 'import') => setPanel(panel === wanted ? undefined : wanted)

  function close(id?: string) {
    setPanel(undefined)
    if (id) focusCard(id)
    else focusPage()
  }

  return (
    <>
      <PasteBox workspace={workspace}>
        <ActionButton variant="ghost" className="quiet" aria-expanded={panel === 'form'} onClick={() => toggle('form')}>
          {t('add.form')}
        </ActionButton>
        <ActionButton
          variant="ghost"
          className="quiet"
          aria-expanded={panel === 'import'}
          onClick={() => toggle('import')}
        >
          {t('add.import')}
        </ActionButton>
      </PasteBox>
      {isFirst && panel !== 'form' && (
        <div className="hint">
          {t('add.examples')}
          <ul className="bullets code">
            {EXAMPLES.map(example => (
              <li key={example}>{example}</li>
            ))}
          </ul>
        </div>
      )}
      {panel === 'form' && (
        <section className="panel stack loose" aria-label={t('add.formTitle')}>
          <h3>{t('add.formTitle')}</h3>
          <ServerForm save={entry => client.add(workspace, entry)} onClose={close} />
        </section>
      )}
      {(panel === 'import' || panel === 'offer') && (
        <ImportPanel workspace={workspace} unasked={panel === 'offer'} onClose={() => close()} />
      )}
    </>
  )
}
