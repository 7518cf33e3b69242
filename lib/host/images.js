// Images in results. One image block fails every later turn of a text-only model, so the model is checked first.

import { messageOf } from '../errors.js'
import { modelOf } from './agent.js'

/** @typedef {import('./types.js').Context} Context */

/**
 * @param {Context} ctx
 * @param {import('./types.js').Agent | undefined} agent
 */
export async function takesImages(ctx, agent) {
  const route = modelOf(agent)
  if (!route || !ctx.get('attachments')) return false
  try {
    const info = await ctx.get('llm')?.resolveModelInfo(route.provider, route.model)
    return info?.inputModalities?.includes('image') === true
  } catch {
    return false
  }
}

/**
 * The hub's blocks as the host's, in the same order. An image that the host refuses leaves a note in its place.
 * @param {Context} ctx
 * @param {import('../../types.js').Block[]} blocks
 * @returns {Promise<import('./types.js').ContentBlock[]>}
 */
export async function toContent(ctx, blocks) {
  /** @type {import('./types.js').ContentBlock[]} */
  const content = []
  for (const block of blocks) {
    if (block.type === 'text') {
      content.push(block)
      continue
    }
    try {
      const image = { data: block.data, mediaType: block.mimeType }
      content.push({ type: 'image', attachment: await ctx.get('attachments').saveImage(image) })
    } catch (error) {
      content.push({ type: 'text', text: `[An image (${block.mimeType}) could not be attached: ${messageOf(error)}]` })
    }
  }
  return content
}
