/** `npm run build [-- --release --target T]`: the addon, its declarations and the browser bundles. */

import { build } from './lib/build.js'
import { installBuildTools } from './lib/install.js'
import { main } from './lib/run.js'

await main(() => {
  installBuildTools()
  build(process.argv.slice(2))
})
