// Servers' prompts as slash commands: `/mcp__server__prompt first "second value" name=third`.

import { createMessage, workspaceOf } from '../host/agent.js'
import { takesImages, toContent } from '../host/images.js'
import { callerOf } from '../input/caller.js'
import { defineCommand } from './command.js'

/** @import { Plugin } from '../plugin.js' */

/** @typedef {{ name: string, required?: boolean }} Parameter */

/** An optional `name=`, then a quoted or a bare value. */
const WORD = /(?:([^\s="']+)=)?(?:"([^"]*)"(?!\S)|'([^']*)'(?!\S)|(\S+))/g

/** @param {Plugin} plugin */
export function mountPrompts(plugin) {
  // The host cannot mask a command, so each agent gets its own.
  plugin.ctx.inject(['commands'], ctx => {
    ctx.effect(() => plugin.views.registerForEachAgent('registering prompts', view => {
      /** @type {Map<string, import('../host/roster.js').Registration>} */
      const registrations = new Map()
      for (const { server, prompt } of /** @type {{ server: string, prompt: any }[]} */ (view.prompts)) {
        if (typeof prompt?.name !== 'string') continue
        const base = `mcp__${server}__${prompt.name}`.toLowerCase().replace(/[^a-z0-9_-]/g, '_')
        let name = base
        for (let copy = registrations.size; registrations.has(name); copy += 1) name = `${base}-${copy}`
        registrations.set(name, {
          revision: JSON.stringify([server, prompt]),
          register: scope => scope.get('commands').register(promptCommand(plugin, name, server, prompt)),
        })
      }
      return registrations
    }))
  })
}

/**
 * @param {Plugin} plugin
 * @param {string} name
 * @param {string} server
 * @param {{ name: string, title?: unknown, description?: unknown, arguments?: any }} prompt
 */
function promptCommand(plugin, name, server, prompt) {
  const { ctx } = plugin
  /** @type {Parameter[]} */
  const parameters = [prompt.arguments].flat().filter(parameter => typeof parameter?.name === 'string')
  const hint = parameters.map(parameter => parameter.required ? `<${parameter.name}>` : `[${parameter.name}]`).join(' ')
  return defineCommand({
    name,
    description: `${prompt.description ?? prompt.title ?? prompt.name} (MCP server ${server})`,
    hint,
    async run(invocation) {
      const { agent, rawInput } = invocation
      const values = readArguments(rawInput, parameters)
      const missing = parameters.find(parameter => parameter.required && !values.has(parameter.name))
      if (missing) throw new Error(`"${missing.name}" is missing. Usage: /${name} ${hint}`)

      const { messages } = await plugin.requireHub().request('getPrompt', {
        server,
        workspace: workspaceOf(agent),
        prompt: prompt.name,
        arguments: Object.fromEntries(values),
        images: await takesImages(ctx, agent),
      }, callerOf(ctx, invocation))

      // A command can add only a user's message, so a prompt that is a dialogue goes in as its transcript.
      const isDialogue = messages.some(({ role }) => role !== 'user')
      const blocks = messages.flatMap(({ role, blocks: own }) => isDialogue ? [text(`[${role}]`), ...own] : own)
      if (blocks.length === 0) throw new Error(`The server "${server}" gave an empty prompt.`)
      if (parameters.length === 0 && rawInput.trim()) blocks.push(text(rawInput.trim()))
      agent.followup(createMessage('user', await toContent(ctx, blocks), { kind: 'user' }))
      return `Sent the prompt "${prompt.name}" from ${server}.`
    },
  })
}

/**
 * Named values go to their parameters. The others fill the rest in order, and the last takes all that is left.
 * @param {string} input
 * @param {Parameter[]} parameters
 */
function readArguments(input, parameters) {
  /** @type {Map<string, string>} */
  const values = new Map()
  const unnamed = []
  for (const [word, name, ...forms] of input.matchAll(WORD)) {
    const value = forms.find(form => form !== undefined) ?? ''
    if (parameters.some(parameter => parameter.name === name)) values.set(name, value)
    else unnamed.push(name === undefined ? value : word)
  }
  const open = parameters.filter(parameter => !values.has(parameter.name))
  for (const [index, { name }] of open.slice(0, unnamed.length).entries()) {
    values.set(name, index === open.length - 1 ? unnamed.slice(index).join(' ') : unnamed[index])
  }
  return values
}

/** @param {string} content */
function text(content) {
  return { type: /** @type {const} */ ('text'), text: content }
}
