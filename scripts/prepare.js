/** The only lifecycle script: the release build that `npm pack` and an install from the git URL carry. */

import { relative } from 'node:path'
import { build } from './lib/build.js'
import { installBuildTools } from './lib/install.js'
import { main, ROOT } from './lib/run.js'

/**
 * npm also runs `prepare` when a developer installs the checkout's own dependencies. For a git URL, pnpm runs that
 * same `npm install` in its clone, and only the variable that it sets for its scripts tells the two apart.
 */
function isDeveloperInstall({ npm_command: command, INIT_CWD: start = '', PNPM_SCRIPT_SRC_DIR: pnpmFolder }) {
  return command !== 'pack' && command !== 'publish' && !relative(ROOT, start).startsWith('..') && !pnpmFolder
}

await main(() => {
  // npm 10 runs this for `npm pack --ignore-scripts` too.
  if (isDeveloperInstall(process.env) || process.env.npm_config_ignore_scripts === 'true') return
  installBuildTools()
  build(['--release'])
})
