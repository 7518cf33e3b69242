import assert from 'node:assert/strict'
import { generateKeyPairSync } from 'node:crypto'
import { join } from 'node:path'
import { test } from 'node:test'
import { json, refuse, scriptedProvider } from '../fixtures/oauth/scripted.js'
import { scratchFolder, writeFile } from '../support/hub.js'
import { DOCS, hubFor, realProvider, scripted } from './support.js'

const MACHINE = { grant_types: ['client_credentials'], response_types: [], redirect_uris: [] }
const JWT_BEARER = 'urn:ietf:params:oauth:grant-type:jwt-bearer'

async function whoami(hub) {
  await hub.reaches('docs', 'connected')
  return hub.text('mcp__docs__whoami')
}

test('client credentials need no login, are renewed unaided, and write nothing', async t => {
  for (const dpop of [false, true]) {
    const clients = [{ ...MACHINE, client_id: 'robot', client_secret: 'robot-secret' }]
    const provider = await realProvider(t, { clients, dpop })
    const entry = { clientId: 'robot', clientSecretEnv: 'SECRET', oauth: { grant: 'client_credentials' } }
    const hub = hubFor(t, provider, entry, { env: { SECRET: 'robot-secret' } })
    assert.equal(await whoami(hub), 'robot')
    await provider.expireTokens()
    assert.equal(await whoami(hub), 'robot')
    assert.deepEqual([provider.counts.logins, hub.grant()], [2, undefined])
  }
})

test('a private key of each kind signs an assertion that the provider accepts', async t => {
  const rsa = generateKeyPairSync('rsa', { modulusLength: 2048 })
  const keys = [
    ['ec', generateKeyPairSync('ec', { namedCurve: 'P-256' }), 'pkcs8'],
    ['ed', generateKeyPairSync('ed25519'), 'pkcs8'],
    ['rsa', rsa, 'pkcs1'],
    ['pss', rsa, 'pkcs8', 'PS256'],
  ]
  const clients = keys.map(([id, { publicKey }]) => ({
    ...MACHINE,
    client_id: id,
    token_endpoint_auth_method: 'private_key_jwt',
    jwks: { keys: [{ ...publicKey.export({ format: 'jwk' }), kid: 'k1' }] },
  }))
  const provider = await realProvider(t, { clients })
  const privateKeyFile = join(scratchFolder(), 'key.pem')
  const open = (clientId, signingAlgorithm) =>
    hubFor(t, provider, {
      clientId,
      oauth: { grant: 'client_credentials', privateKeyFile, signingAlgorithm, keyId: 'k1' },
    })
  for (const [id, { privateKey }, type, algorithm] of keys) {
    writeFile(privateKeyFile, privateKey.export({ format: 'pem', type }))
    assert.equal(await whoami(open(id, algorithm)), id)
  }
  assert.match((await open('rsa', 'ES256').reaches('docs', 'error')).error.message, /cannot sign with ES256/)
})

test('a workload’s token file is read at each use, and a refusal is not repeated until someone asks', async t => {
  const assertionFile = join(scratchFolder(), 'token')
  writeFile(assertionFile, 'first-jwt\n')
  const { hub, provider, hello } = await scripted(t, {
    entry: { oauth: { grant: 'workload_identity', assertionFile } },
  })
  await hub.reaches('docs', 'connected')

  writeFile(assertionFile, 'second-jwt\n')
  provider.routes['/token'] = () => refuse('invalid_grant')
  provider.valid.clear()
  await assert.rejects(hello(), { code: 'unauthorized', message: /invalid_grant/ })
  await assert.rejects(hello(), { code: 'unauthorized' })
  const sent = provider.received('/token').map(({ params }) => [params.grant_type, params.assertion])
  assert.deepEqual(sent, [
    [JWT_BEARER, 'first-jwt'],
    [JWT_BEARER, 'second-jwt'],
  ])

  delete provider.routes['/token']
  await hub.request('refresh', DOCS)
  assert.equal(await hello(), 'hello')
})

test('cross-app access shows the ID token to the identity provider alone', async t => {
  const company = await scriptedProvider(t)
  company.routes['/token'] = () => json({ access_token: 'the-id-jag', token_type: 'N_A' })
  const oauth = {
    grant: 'cross_app_access',
    assertionEnv: 'ID_TOKEN',
    idpIssuer: company.origin,
    idpClientId: 'sso-app',
  }
  const { hub, provider } = await scripted(t, { entry: { clientId: 'app', oauth }, env: { ID_TOKEN: 'the-id-token' } })
  await hub.reaches('docs', 'connected')
  const [{ params: exchange }] = company.received('/token')
  assert.deepEqual(
    [exchange.subject_token, exchange.audience, exchange.resource, exchange.client_id],
    ['the-id-token', provider.origin, provider.url, 'sso-app'],
  )
  const redeemed = { grant_type: JWT_BEARER, assertion: 'the-id-jag', resource: provider.url, client_id: 'app' }
  assert.deepEqual(
    provider.received('/token').map(({ params }) => params),
    [redeemed],
  )
})

test('a grant that lacks a setting names it', async t => {
  const entries = {
    clientId: { oauth: { grant: 'client_credentials' } },
    'oauth.assertionEnv': { oauth: { grant: 'workload_identity' } },
    'oauth.tokenEndpointAuthMethod': {
      clientId: 'a',
      oauth: { grant: 'client_credentials', tokenEndpointAuthMethod: 'x' },
    },
  }
  for (const [field, entry] of Object.entries(entries)) {
    const { hub } = await scripted(t, { entry })
    assert.equal((await hub.reaches('docs', 'error')).error.field, field)
  }
})

test('a corrected secret is used at the next retry', async t => {
  const provider = await realProvider(t, {
    clients: [{ ...MACHINE, client_id: 'robot', client_secret: 'right-secret' }],
  })
  const values = { SECRET: 'wrong-secret' }
  const entry = { clientId: 'robot', clientSecretEnv: 'SECRET', oauth: { grant: 'client_credentials' } }
  const hub = hubFor(t, provider, entry, { listeners: { variables: async () => values } })
  assert.match((await hub.reaches('docs', 'error')).error.message, /invalid_client.*clientSecretEnv/)
  values.SECRET = 'right-secret'
  assert.equal((await hub.request('retry', DOCS)).status, 'connected')
})
