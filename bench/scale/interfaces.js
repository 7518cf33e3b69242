import { AGENT } from './agent.js'
import { API } from './api.js'
import { CLI } from './cli.js'
import { PROGRAM } from './program.js'

/** A subject is a unit, the usual size in that unit, and what to time at a size. */
export const INTERFACES = { agent: AGENT, program: PROGRAM, api: API, cli: CLI }
