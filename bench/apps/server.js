/** On stdio, the tools `page1` and `page10` have Apps of that many MB, and `result` gives as many MB as asked. */
import { readFileSync } from 'node:fs'
import { rowsOf } from '../lib/data.js'
import { serve } from '../lib/server.js'

const VIEW = readFileSync(new URL('../../__test__/fixtures/apps/view.js', import.meta.url), 'utf8')
const NOTE_RESULT = `addEventListener('message', ({ data }) => {
  if (data.method === 'ui/notifications/tool-result') window.resultAt = performance.timeOrigin + performance.now()
})`

const rows = megabytes => JSON.stringify(rowsOf((megabytes * 1e6) / 85))
const page = megabytes =>
  `<!doctype html><output></output><script>${NOTE_RESULT}\n${VIEW}\nwindow.bundle = () => ${rows(megabytes)}</script>`

const PAGES = { 'ui://page1': page(1), 'ui://page10': page(10), 'ui://result': page(0) }
const RESULTS = { 0: rows(0), 1: rows(1), 10: rows(10) }
const tool = uri => ({ name: uri.slice(5), inputSchema: { type: 'object' }, _meta: { ui: { resourceUri: uri } } })

serve('stdio', {
  'tools/list': () => JSON.stringify({ tools: Object.keys(PAGES).map(tool) }),
  'tools/call': ({ arguments: { megabytes = 0 } }) =>
    `{"content":[{"type":"text","text":"rows"}],"structuredContent":{"rows":${RESULTS[megabytes]}}}`,
  'resources/read': ({ uri }) =>
    JSON.stringify({ contents: [{ uri, mimeType: 'text/html;profile=mcp-app', text: PAGES[uri] }] }),
})
