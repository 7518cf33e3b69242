/** What schema repair makes of real tools, judged by dsh's own code. Needs the data that lib/corpus.js describes. */
import { createRandom } from '../__test__/tools/random.js'
import { compile, isWellFormed } from '../__test__/tools/validator.js'
import { catalog, entryName, withCatalog } from './lib/corpus.js'
import { importHost } from '../__test__/support/host.js'
import { printTable } from './lib/report.js'

const { jsonSchemaToTs } = await importHost('dsh-tools')
const random = createRandom(1)

const ROOT_COMBINATORS = ['anyOf', 'oneOf', 'allOf', 'if', 'not', '$ref']
const isPlainObject = schema =>
  schema?.type === 'object' && Boolean(schema.properties) && !ROOT_COMBINATORS.some(keyword => keyword in schema)

const MEASURES = {
  'tools': () => 1,
  'root is a plain object': isPlainObject,
  'valid JSON Schema': schema => isWellFormed({ ...schema, $schema: undefined }),
  'holds a $ref': schema => /"\$ref":"/.test(JSON.stringify(schema)),
  'typed in Code mode': schema => jsonSchemaToTs(schema) !== 'unknown',
  'KB': schema => Buffer.byteLength(JSON.stringify(schema)) / 1000,
}

/** Random arguments that the schema accepts; undefined if it is too broken for the validator. */
function validArguments(schema) {
  try {
    const accepts = compile(schema)
    return random.argumentsFor(schema, 30).filter(value => accepts(value))
  } catch {
    return undefined
  }
}

await withCatalog(async hub => {
  const pairs = []
  for (const { server, tools } of catalog) {
    for (const { name, tool, parameters } of (await hub.request('tools', { server: entryName(server) })).tools) {
      pairs.push({ name, before: tools.find(one => one.name === tool).inputSchema, after: JSON.parse(parameters) })
    }
  }
  const listed = catalog.flatMap(({ tools }) => tools.map(tool => tool.inputSchema ?? {}))
  const sides = [listed, pairs.map(pair => pair.after)]
  const sums = measure => sides.map(schemas => String(Math.round(schemas.reduce((sum, one) => sum + measure(one), 0))))
  const rows = Object.entries(MEASURES).map(([label, measure]) => [label, ...sums(measure)])
  printTable('Input schemas', ['', 'As listed', 'Repaired'], rows)

  let [tried, unreadable, narrowed] = [0, 0, 0]
  for (const { name, before, after } of pairs) {
    const [values, accepts] = [validArguments(before), compile(after)]
    const refused = values?.find(value => !accepts(value))
    if (refused) console.log(`${name} no longer accepts ${JSON.stringify(refused)}`)
    narrowed += refused ? 1 : 0
    unreadable += values ? 0 : 1
    tried += values?.length ?? 0
  }
  console.log(`\n${narrowed} schemas narrowed, in ${tried} valid argument sets. Ajv cannot read ${unreadable}.`)
  if (narrowed > 0) process.exitCode = 1
})
