import assert from 'node:assert/strict'
import { after, test } from 'node:test'
import { scriptedServer } from '../fixtures/scripted/index.js'
import { createHub } from '../support/hub.js'
import { importHost } from '../support/host.js'
import { createRandom } from './random.js'
import { compile, isWellFormed } from './validator.js'

const { assertObjectJsonSchema } = await importHost('dsh-tools')

const random = createRandom(Number(process.env.SEED ?? 20260728))
const originals = new Map(Array.from({ length: 600 }, (_, index) => [`tool${index}`, random.inputSchema()]))
const echo = args => JSON.stringify(args)
const tools = Object.fromEntries([...originals].map(([name, inputSchema]) => [name, { inputSchema, run: echo }]))
const server = await scriptedServer({ after }, { transport: 'http', tools })
const hub = createHub({ after }, { mcp: { onDemand: 'on', mcpServers: { random: server.entry } } })
await hub.settle()

const cases = (await hub.request('tools', { server: 'random' })).tools.map(({ name, tool, parameters }) => {
  const original = originals.get(tool)
  const accepts = compile(original)
  const tries = random.argumentsFor(original, 80)
  const valid = tries.filter(value => accepts(value))
  const story = `\nbefore ${JSON.stringify(original)}\nafter ${parameters}`
  return { name, story, tries, valid, repaired: JSON.parse(parameters) }
})

test('every schema comes out as a well-formed object that Code mode can type', () => {
  assert.equal(cases.length, originals.size)
  for (const { repaired, story } of cases) {
    assert.doesNotThrow(() => assertObjectJsonSchema(repaired), story)
    assert.ok(isWellFormed(repaired), story)
    assert.equal(repaired.properties.constructor, Object, story)
  }
})

test('repair never narrows what a schema accepts', () => {
  let [accepted, refused] = [0, 0]
  for (const { repaired, tries, valid, story } of cases) {
    const accepts = compile(repaired)
    for (const value of valid) assert.ok(accepts(value), `${JSON.stringify(value)} is refused${story}`)
    accepted += valid.length
    refused += tries.filter(value => !accepts(value)).length
  }
  // Otherwise a repair that threw every constraint away would pass.
  assert.ok(accepted > 10_000 && refused > 5000, `${accepted} values were accepted and ${refused} refused`)
})

test('arguments that the schema accepts reach the server unchanged', async () => {
  for (const { name, valid, story } of cases) {
    const longest = valid.toSorted((a, b) => echo(b).length - echo(a).length).slice(0, 3)
    const received = await Promise.all(longest.map(value => hub.text(name, value).catch(error => error.message)))
    assert.deepEqual(received, longest.map(echo), `${received}${story}`)
  }
})
