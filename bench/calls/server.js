/** The tools that the calls benchmark times: `node server.js stdio|http`. */
import { serve } from '../lib/server.js'

const row = id => ({ id, name: `Item ${id}`, price: id / 4, inStock: id % 3 > 0, tags: ['red', 'large'], note: null })
const LINE = 'A line of a long log, with "quotes", a tab\tand some 中文 in it: 0123456789.\n'

const text = value => ({ content: [{ type: 'text', text: value }] })
const rows = Array.from({ length: 10_000 }, (_, id) => row(id))
const PREPARED = {
  rows: JSON.stringify({ ...text('10000 rows'), structuredContent: { rows } }),
  text: JSON.stringify(text(LINE.repeat(8e6 / Buffer.byteLength(LINE)))),
}
PREPARED.app = PREPARED.text
const inputSchema = { type: 'object', properties: { message: { type: 'string' } } }
const annotations = { readOnlyHint: true }
const tool = name => ({ name, description: name, inputSchema, annotations })
const tools = [...['echo', 'measure', 'rows', 'text'].map(tool), { ...tool('app'), _meta: { ui: { resourceUri: 'ui://app' } } }]

serve(process.argv[2], {
  'tools/list': () => JSON.stringify({ tools }),
  'tools/call': ({ name, arguments: { message } }) =>
    PREPARED[name] ?? JSON.stringify(text(name === 'echo' ? message : `${message.length} characters`)),
})
