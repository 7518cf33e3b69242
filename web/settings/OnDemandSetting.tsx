import type { Cost, OnDemand } from '../../types'
import { t } from '../locale'
import { client } from './client'
import { Alert } from './controls/Alert'
import { Segments } from './controls/Segments'
import { formatCount, formatTools } from './format'
import { useChoice } from './useChoice'

const MODES: OnDemand[] = ['auto', 'on', 'off']

export function OnDemandSetting({ mode, cost }: { mode: OnDemand; cost: Cost }) {
  const { value, choose, error } = useChoice(mode, client.setOnDemand)
  const figures = {
    tokens: formatCount(cost.tokens),
    all: formatCount(cost.tokensIfDirect),
    tools: formatTools(cost.hiddenTools || cost.directTools),
  }

  return (
    <section className="divided">
      <div className="row">
        <h3 className="grow">{t('onDemand.title')}</h3>
        <Segments
          label={t('onDemand.title')}
          value={value}
          options={MODES.map(option => [option, t(`onDemand.${option}`)])}
          onChange={choose}
        />
      </div>
      <p className="hint">{t(`onDemand.${value}Hint`)}</p>
      <p className="note">{t(cost.hiddenTools > 0 ? 'onDemand.costBrokered' : 'onDemand.cost', figures)}</p>
      <Alert error={error} />
    </section>
  )
}
