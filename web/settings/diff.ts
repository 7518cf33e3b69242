/** The difference between two texts, line by line. */

export interface DiffLine {
  kind: 'same' | 'removed' | 'added'
  text: string
}

/** Past this many comparisons, the changed part is shown as removed and added whole. */
const MAX_COMPARISONS = 1_000_000

export function diffLines(before: string, after: string): DiffLine[] {
  const [old, now] = [before.split('\n'), after.split('\n')]
  const as = (kind: DiffLine['kind']) => (text: string) => ({ kind, text })
  if (old.length * now.length > MAX_COMPARISONS) return [...old.map(as('removed')), ...now.map(as('added'))]

  // common[i][j] is the length of the longest common subsequence of old[i..] and now[j..].
  const common = Array.from({ length: old.length + 1 }, () => new Uint32Array(now.length + 1))
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      common[i][j] = old[i] === now[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1])
    }
  }

  const lines: DiffLine[] = []
  let [i, j] = [0, 0]
  while (i < old.length && j < now.length) {
    if (old[i] === now[j]) {
      lines.push({ kind: 'same', text: old[i++] })
      j++
    } else if (common[i + 1][j] >= common[i][j + 1]) {
      lines.push({ kind: 'removed', text: old[i++] })
    } else {
      lines.push({ kind: 'added', text: now[j++] })
    }
  }
  return [...lines, ...old.slice(i).map(as('removed')), ...now.slice(j).map(as('added'))]
}
