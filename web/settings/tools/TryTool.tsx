import { type FormEvent, useEffect, useRef, useState } from 'react'
import type { Block, ServerView, ToolView } from '../../../types'
import { t } from '../../locale'
import { TextBox } from '../../LongText'
import { type ToolReply, client } from '../client'
import { ActionButton } from '../controls/ActionButton'
import { Alert } from '../controls/Alert'
import { Field } from '../controls/Field'
import { formatCount, formatJson } from '../format'
import { useAction } from '../useAction'

const BLANK_OF_TYPE: Record<string, unknown> = { number: 0, integer: 0, boolean: false, array: [], object: {} }

interface Props {
  server: ServerView
  tool: ToolView
}

export function TryTool({ server, tool }: Props) {
  const [text, setText] = useState(() => blankArguments(tool.parameters))
  const [outcome, setOutcome] = useState<ToolReply & { ms: number }>()
  const action = useAction()
  const running = useRef<AbortController>()
  useEffect(() => () => running.current?.abort(), [])

  function submit(event: FormEvent) {
    event.preventDefault()
    const { signal } = (running.current = new AbortController())
    const started = performance.now()
    setOutcome(undefined)
    void action.run(async () => {
      const reply = await client.call(server, tool, text, signal)
      setOutcome({ ...reply, ms: Math.round(performance.now() - started) })
    })
  }

  return (
    <details>
      <summary>{t('try')}</summary>
      <form className="stack" onSubmit={submit}>
        <Field label={t('try.arguments')}>
          {control => <textarea {...control} className="code" value={text} onChange={e => setText(e.target.value)} />}
        </Field>
        <div className="row">
          <p role="status" className={outcome?.isError ? 'error grow' : 'hint grow'}>
            {outcome
              ? t(outcome.isError ? 'try.failed' : 'try.done', { ms: formatCount(outcome.ms) })
              : t(tool.readOnly ? 'try.readOnly' : 'try.real')}
          </p>
          {action.busy && (
            <ActionButton onClick={() => running.current?.abort(new Error(t('try.stopped')))}>
              {t('try.stop')}
            </ActionButton>
          )}
          <ActionButton type="submit" variant="primary" busy={action.busy}>
            {t('try.run')}
          </ActionButton>
        </div>
        <Alert error={action.error} />
        {outcome?.blocks.map((block, index) => (
          <ResultBlock key={index} block={block} />
        ))}
      </form>
    </details>
  )
}

function ResultBlock({ block }: { block: Block }) {
  if (block.type === 'image') return <img src={`data:${block.mimeType};base64,${block.data}`} alt={t('try.image')} />
  return <TextBox text={block.text} />
}

/** The required arguments, each with its default or a blank, to be filled in. */
function blankArguments(parameters: string) {
  const { properties, required } = JSON.parse(parameters)
  const blank = (name: string) => {
    const schema = properties?.[name]
    return [name, schema?.default ?? schema?.enum?.[0] ?? BLANK_OF_TYPE[schema?.type] ?? '']
  }
  return formatJson(Object.fromEntries(Array.isArray(required) ? required.map(blank) : []))
}
