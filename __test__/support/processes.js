/** The process table, through `ps`, so not on Windows. */
import { spawnSync } from 'node:child_process'

/** Every live process below `root`, as `{ pid, parent, residentBytes, command }`. */
export function descendants(root = process.pid) {
  const ps = spawnSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,rss=,stat=,args='], { encoding: 'utf8' })
  if (ps.error) throw ps.error
  const rows = ps.stdout.trim().split('\n').map(line => line.trim().split(/\s+/))
  const all = rows
    .filter(([pid, , , state]) => Number(pid) !== ps.pid && !state.startsWith('Z'))
    .map(([pid, parent, kibibytes, , ...command]) => ({
      pid: Number(pid),
      parent: Number(parent),
      residentBytes: kibibytes * 1024,
      command: command.join(' '),
    }))
  const below = parent => all.filter(row => row.parent === parent).flatMap(row => [row, ...below(row.pid)])
  return below(root)
}
