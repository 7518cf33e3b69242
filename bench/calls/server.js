/** The tools that the calls benchmark times: `node server.js stdio|http`. */
import { LINE, rowsOf } from '../lib/data.js'
import { serve } from '../lib/server.js'

const text = value => ({ content: [{ type: 'text', text: value }] })
const rows = rowsOf(10_000).map(row => ({ ...row, note: null }))
const PREPARED = {
  rows: JSON.stringify({ ...text('10000 rows'), structuredContent: { rows } }),
  text: JSON.stringify(text(LINE.repeat(8e6 / Buffer.byteLength(LINE)))),
}
PREPARED.app = PREPARED.text
const inputSchema = { type: 'object', properties: { message: { type: 'string' } } }
const annotations = { readOnlyHint: true }
const tool = name => ({ name, description: name, inputSchema, annotations })
const app = { ...tool('app'), _meta: { ui: { resourceUri: 'ui://app' } } }
const tools = [...['echo', 'measure', 'rows', 'text'].map(tool), app]

serve(process.argv[2], {
  'tools/list': () => JSON.stringify({ tools }),
  'tools/call': ({ name, arguments: { message } }) =>
    PREPARED[name] ?? JSON.stringify(text(name === 'echo' ? message : `${message.length} characters`)),
})
