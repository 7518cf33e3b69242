import { useState } from 'react'
import type { Rule, ServerView, ToolView } from '../../../types'
import { t } from '../../locale'
import { LongText, TextBox } from '../../LongText'
import { client } from '../client'
import { Alert } from '../controls/Alert'
import { Segments } from '../controls/Segments'
import { formatJson, formatLine, formatTokens } from '../format'
import { useChoice } from '../useChoice'
import { ToolChange } from './ToolChange'
import { TryTool } from './TryTool'

const RULES: Rule[] = ['allow', 'ask', 'off']

interface Props {
  server: ServerView
  tool: ToolView
}

export function ToolRow({ server, tool }: Props) {
  const [open, setOpen] = useState(false)
  const rule = useChoice(tool.rule, chosen => client.setRule(server, tool, chosen))

  return (
    <li className={tool.rule}>
      <div className="row">
        <button type="button" className="disclose row grow" aria-expanded={open} onClick={() => setOpen(!open)}>
          <span className="chevron" />
          <code className="tool-name clip">{formatLine(tool.tool)}</code>
          {tool.change && <span className="tag changed">{t('tool.changed')}</span>}
          {tool.app && <span className="tag">{t('tool.app')}</span>}
        </button>
        <span className="hint fixed">{tool.forModel ? formatTokens(tool.tokens) : t('tool.appOnly')}</span>
        {server.source !== 'host' && (
          <Segments
            label={t('tool.rule', { name: tool.tool })}
            value={rule.value}
            options={RULES.map(option => [option, t(`rule.${option}`)])}
            onChange={rule.choose}
          />
        )}
      </div>
      <Alert error={rule.error} />
      {/* Never folded away, since choosing Allow accepts it. */}
      {tool.change && <ToolChange server={server} tool={tool} change={tool.change} />}
      {open && (
        <div className="stack tool-body">
          <p className="note prose">
            <LongText text={tool.description} />
          </p>
          {tool.repairs.length > 0 && (
            <div className="hint">
              {t('tool.repairs')}
              <ul className="bullets">
                {tool.repairs.map((repair, index) => (
                  <li key={index}>{repair}</li>
                ))}
              </ul>
            </div>
          )}
          <details>
            <summary>{t('tool.schema')}</summary>
            <TextBox text={formatJson(JSON.parse(tool.parameters))} />
          </details>
          {tool.forModel && tool.rule !== 'off' && <TryTool server={server} tool={tool} />}
        </div>
      )}
    </li>
  )
}
