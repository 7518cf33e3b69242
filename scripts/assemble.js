/**
 * `node scripts/assemble.js BINARIES OUT` lays out what a release publishes: OUT/platforms/* with one binary each,
 * and OUT/entry, which names them as optional dependencies and has no binary and no script.
 *
 * The checkout's package.json does not name them, because a lockfile cannot hold versions that are not yet published.
 */

import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { parseTriple } from '@napi-rs/cli'
import { main, output, ROOT, ScriptError } from './lib/run.js'

const LIBC = { gnu: ['glibc'], musl: ['musl'] }

const checkout = JSON.parse(readFileSync(join(ROOT, 'package.json')))
const { scripts: _scripts, devDependencies: _tools, napi, ...manifest } = checkout

function writeManifest(folder, fields) {
  writeFileSync(join(folder, 'package.json'), `${JSON.stringify(fields, null, 2)}\n`)
}

function assemblePlatform(target, binaries, out) {
  const { platformArchABI, platform, arch, abi } = parseTriple(target)
  const binary = `${napi.binaryName}.${platformArchABI}.node`
  if (!existsSync(join(binaries, binary))) {
    throw new ScriptError(`${join(binaries, binary)} is missing, and a release needs every platform.`)
  }
  const folder = join(out, 'platforms', platformArchABI)
  cpSync(join(binaries, binary), join(folder, binary))
  cpSync(join(ROOT, 'LICENSE'), join(folder, 'LICENSE'))
  const { version, license, repository } = manifest
  const name = `${manifest.name}-${platformArchABI}`
  const description = `The ${target} binary of ${manifest.name}`
  const system = { os: [platform], cpu: [arch], libc: LIBC[abi] }
  writeManifest(folder, { name, version, description, license, repository, main: binary, ...system })
  return [name, version]
}

function assembleEntry(optionalDependencies, out) {
  if (!existsSync(join(ROOT, 'lib/client.js'))) throw new ScriptError('Run scripts/build-web.js first.')
  const [{ files }] = Object.values(JSON.parse(output('npm', ['pack', '--dry-run', '--json', '--ignore-scripts'])))
  const folder = join(out, 'entry')
  for (const { path } of files) if (!path.endsWith('.node')) cpSync(join(ROOT, path), join(folder, path))
  writeManifest(folder, { ...manifest, optionalDependencies })
}

await main(() => {
  const [binaries, out] = process.argv.slice(2).map(path => resolve(path))
  if (!out) throw new ScriptError('Usage: node scripts/assemble.js BINARIES OUT')
  assembleEntry(Object.fromEntries(napi.targets.map(target => assemblePlatform(target, binaries, out))), out)
})
