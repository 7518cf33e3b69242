/** Medians and Markdown tables, ready for docs/performance.md. */
import { availableParallelism, cpus } from 'node:os'

export const MEGABYTE = 1e6

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b)
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2
}

/** The median of each field over a list of samples. */
export function medians(samples) {
  const numeric = Object.keys(samples[0]).filter(field => typeof samples[0][field] === 'number')
  return Object.fromEntries(numeric.map(field => [field, median(samples.map(sample => sample[field]))]))
}

/** Three significant digits. */
export function figure(value) {
  return Number(value.toPrecision(3)).toLocaleString('en-US', { maximumFractionDigits: 3 })
}

export function printTable(title, header, rows) {
  const line = cells => `| ${cells.map(cell => (typeof cell === 'number' ? figure(cell) : cell)).join(' | ')} |`
  console.log([`\n${title}\n`, line(header), line(header.map(() => '---')), ...rows.map(line)].join('\n'))
}

export function printMachine() {
  const { platform, arch, version } = process
  console.log(`${cpus()[0].model}, ${availableParallelism()} cores, ${platform} ${arch}, Node ${version}`)
}
