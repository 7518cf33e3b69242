/** `npm start [-- --web] [-- --real-model]`: sets up and builds, then runs the demo on the pinned Node. */

import { build } from './lib/build.js'
import { installBuildTools, installHost } from './lib/install.js'
import { main, run } from './lib/run.js'

await main(() => {
  installBuildTools()
  installHost()
  build()
  // Ctrl+C reaches the demo too, and we wait until it has cleaned up.
  process.on('SIGINT', () => {})
  run('node', ['scripts/demo.js', ...process.argv.slice(2)])
})
