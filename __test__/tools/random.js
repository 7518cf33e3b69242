/** Seeded random JSON Schemas, and values that stand a good chance of matching a given one. */

import { seeded } from '../support/random.js'

const NAMES = ['a', 'b', 'c', 'kind']
const SCALARS = [null, true, false, 0, 1, 2, -3, 1.5, '', 'x', 'y', '{}', '[1]']
const TYPES = ['string', 'number', 'integer', 'boolean', 'null', 'array', 'object']
const REFERENCES = ['#', '#/$defs/one', '#/$defs/two']

export function createRandom(seed) {
  const { chance, pick } = seeded(seed)
  const some = items => items.filter(() => chance(0.4))
  const several = make => Array.from({ length: pick([1, 2, 2, 3]) }, make)
  const members = (names, make) => Object.fromEntries(names.map(name => [name, make(name)]))

  const inner = depth => schema(depth - 1)
  /** A reference is only ever put below a property or an item, so that validating always ends. */
  const nested = depth => (chance(0.15) ? { $ref: pick(REFERENCES) } : inner(depth))
  const object = depth => ({ properties: members(some(NAMES), () => nested(depth)), required: some(some(NAMES)) })
  const tagged = depth => ({
    type: 'object',
    properties: { a: nested(depth), kind: { const: pick(SCALARS) } },
    required: chance(0.8) ? ['kind'] : [],
  })

  const LEAVES = [
    () => ({ type: pick(TYPES) }),
    () => ({ type: [...new Set(several(() => pick(TYPES)))] }),
    () => ({ enum: [...new Set(several(() => pick([...SCALARS, TYPES])))] }),
    () => ({ const: pick(SCALARS) }),
    () => pick([{ minimum: 1 }, { pattern: '^x' }, { maxItems: 2 }, { description: 'Text' }, { required: ['a'] }]),
  ]
  const BRANCHES = [
    object,
    depth => ({ type: 'object', ...object(depth) }),
    depth => ({ type: 'object', ...object(depth), additionalProperties: false }),
    depth => ({ additionalProperties: nested(depth) }),
    depth => ({ patternProperties: { '^[ab]': nested(depth) }, additionalProperties: false }),
    depth => ({ type: 'array', items: nested(depth) }),
    depth => ({ prefixItems: several(() => nested(depth)), ...pick([{}, { items: false }, { maxItems: 2 }]) }),
    depth => ({ [pick(['anyOf', 'oneOf', 'allOf'])]: several(() => inner(depth)) }),
    depth => ({ [pick(['anyOf', 'oneOf'])]: several(() => tagged(depth)) }),
    depth => members(['if', ...pick([['then'], ['else'], ['then', 'else']])], () => inner(depth)),
    depth => ({ not: inner(depth) }),
  ]

  function schema(depth) {
    if (chance(0.05)) return chance(0.7)
    const part = () => pick(depth > 0 && chance(0.7) ? BRANCHES : LEAVES)(depth)
    return chance(0.3) ? { ...part(), ...part() } : part()
  }

  function anyValue(depth) {
    if (depth <= 0 || chance(0.6)) return pick(SCALARS)
    return chance(0.5) ? some(NAMES).map(() => anyValue(depth - 1)) : members(some(NAMES), () => anyValue(depth - 1))
  }

  /** Follows `node` for the most part, and strays from it often enough to find what it merely tolerates. */
  function valueFor(node, root, depth = 6) {
    if (typeof node !== 'object' || node === null || depth === 0 || chance(0.05)) return anyValue(2)
    const below = child => valueFor(child, root, depth - 1)
    if (typeof node.$ref === 'string') return below(node.$ref.split('/').slice(1).reduce((at, key) => at?.[key], root))
    if ('const' in node) return node.const
    if (Array.isArray(node.enum)) return pick(node.enum)
    const branches = node.anyOf ?? node.oneOf ?? node.allOf ?? (node.if && [node.then, node.else])
    if (branches && chance(0.8)) return below(pick(branches))
    const type = pick([node.type ?? (node.prefixItems ? 'array' : node.properties && 'object')].flat())
    if (type === 'array') return (node.prefixItems ?? several(() => node.items)).map(below)
    if (type === 'object') {
      const wanted = [...some(Object.keys(node.properties ?? {})), ...some(some(NAMES)), node.required ?? []]
      return members(wanted.flat(), name => below(node.properties?.[name] ?? node.additionalProperties))
    }
    const fitting = SCALARS.filter(value => typeof value === (type === 'integer' ? 'number' : type))
    return fitting.length > 0 ? pick(fitting) : anyValue(2)
  }

  return {
    inputSchema: () => ({ ...schema(3), ...pick(BRANCHES.slice(0, 3))(3), $defs: { one: schema(2), two: schema(2) } }),
    /** Of `count` tries, those that are objects, as arguments must be. */
    argumentsFor: (root, count) =>
      Array.from({ length: count }, () => valueFor(root, root)).filter(value => value?.constructor === Object),
  }
}
