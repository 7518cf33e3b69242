// The environment of a hub that runs without dsh, as the command line's does.

import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseEnv } from 'node:util'
import { dshHome, environment } from './environment.js'

/** The process's variables over those in `$DSH_HOME/.env`. */
export function standaloneEnvironment() {
  const home = dshHome()
  return environment(home, { ...readEnvFile(join(home, '.env')), ...process.env })
}

/** @param {string} file */
function readEnvFile(file) {
  try {
    return parseEnv(readFileSync(file, 'utf8'))
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code === 'ENOENT') return {}
    throw error
  }
}
