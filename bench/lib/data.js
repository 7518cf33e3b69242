/** What the benchmarks' large results are made of. */

export const LINE = 'A line of a long log, with "quotes", a tab\tand some 中文 in it: 0123456789.\n'

const row = (_, id) => ({ id, name: `Item ${id}`, price: id / 4, inStock: id % 3 > 0, tags: ['red', 'large'] })

export const rowsOf = count => Array.from({ length: count }, row)
