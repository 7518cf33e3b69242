/** How often search finds a labelled tool, and how long it takes. Needs the data that lib/corpus.js describes. */
import { catalog, entryName, querySets, withCatalog } from './lib/corpus.js'
import { median, printMachine, printTable } from './lib/report.js'

async function timed(work) {
  const start = performance.now()
  return { value: await work(), ms: performance.now() - start }
}

function quality(label, results) {
  const mean = score => results.reduce((sum, { rank }) => sum + (rank > 0 ? score(rank) : 0), 0) / results.length
  return [label, results.length, mean(rank => rank === 1), mean(rank => rank <= 5), mean(rank => 1 / rank)]
}

await withCatalog(async hub => {
  const search = query => timed(() => hub.request('searchTools', { query, limit: 10 }))
  const { total } = (await search('')).value
  const first = await search('first')
  printMachine()
  console.log(`${total} tools of ${catalog.length} servers`)

  const times = []
  for (const [file, queries] of querySets()) {
    const results = []
    for (const { query, relevant, source, lang } of queries) {
      const { value, ms } = await search(query)
      const isLabelled = ({ server, tool }) =>
        relevant.some(one => entryName(one.server) === server && one.tool === tool)
      results.push({ source, lang, rank: value.matches.findIndex(isLabelled) + 1 })
      times.push(ms)
    }
    const by = field => [...Map.groupBy(results, result => result[field])].map(group => quality(...group))
    const rows = [quality('all', results), ...by('lang'), ...by('source')]
    printTable(file, ['Queries', 'Count', 'hit@1', 'hit@5', 'MRR@10'], rows)
  }

  printTable('Time, from JavaScript and back', ['Work', 'ms'], [
    ['first search, which builds the index', first.ms],
    ['search, median', median(times)],
    ['search, 95th percentile', times.toSorted((a, b) => a - b)[Math.floor(times.length * 0.95)]],
  ])
})
