/** Imported first into a process, this adds its peak memory in bytes to the file `PEAK_FILE` as it exits. */
import { appendFileSync } from 'node:fs'

process.on('exit', () => appendFileSync(process.env.PEAK_FILE, `${process.resourceUsage().maxRSS * 1024}\n`))
