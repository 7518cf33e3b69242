/** One subject at one size, in its own process: `node subject.js INTERFACE INDEX SIZE`. Sends its figures by IPC. */
import { MEGABYTE } from '../lib/report.js'
import { INTERFACES } from './interfaces.js'
import { peakBytes } from './support.js'

const [name, index, size] = process.argv.slice(2)
const [, , measure] = INTERFACES[name][index]
const times = await measure(Number(size))
process.send({ ...times, 'peak memory, MB': peakBytes() / MEGABYTE })
process.disconnect()
