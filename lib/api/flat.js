/**
 * A server in dsh-mcp-manager's shape: its entry's fields and its state side by side in one object.
 * @import { ServerView, Spec } from '../../types.js'
 */

import { isObject } from './http.js'

/** What a view adds to an entry, so that a script may send a view back as it got it. */
const STATE_FIELDS = ['id', 'status', 'toolCount', 'error', 'source', 'disabled', 'insufficientScope']
const OAUTH_STATE_FIELDS = [
  'expiresAt',
  'needsReauth',
  'lastRefreshAt',
  'lastRefreshError',
  'lastToolOkAt',
  'insufficientScope',
]

/** @param {ServerView} server */
export function flatten({ id, name, source, spec, status, toolCount, error, oauth, lastToolOkAt }) {
  const scope = oauth?.insufficientScope ?? null
  const insufficientScope = scope === null ? null : { scope }
  const login = (oauth || spec.authMode === 'oauth') && {
    expiresAt: oauth?.expiresAt ?? null,
    needsReauth: oauth?.needsReauth ?? false,
    lastRefreshAt: oauth?.lastRefreshAt ?? null,
    lastRefreshError: oauth?.lastRefreshError ?? null,
    lastToolOkAt,
    insufficientScope,
  }
  const { oauth: { clientName, ...overrides } = {}, ...fields } = spec
  const oauthFields = { ...overrides, ...login }
  return {
    id,
    name,
    type: spec.command ? 'stdio' : 'http',
    ...fields,
    clientName,
    enabled: status !== 'disabled',
    source,
    status,
    toolCount,
    error: error?.message ?? '',
    ...(Object.keys(oauthFields).length > 0 && { oauth: oauthFields }),
    ...(source === 'workspace' && { disabled: status === 'disabled', insufficientScope }),
  }
}

/**
 * The entry in a request's body. The hub validates it.
 * @param {Record<string, any>} body
 * @returns {{ name: string, token?: string, spec: Spec }}
 */
export function unflatten({ name, token, oauth, ...fields }) {
  const spec = without(fields, STATE_FIELDS)
  if (!isObject(oauth)) return { name, token, spec: { ...spec, oauth } }
  const overrides = without(oauth, OAUTH_STATE_FIELDS)
  return { name, token, spec: Object.keys(overrides).length > 0 ? { ...spec, oauth: overrides } : spec }
}

/**
 * @param {object} object
 * @param {string[]} keys
 */
function without(object, keys) {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)))
}
