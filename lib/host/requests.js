// The moment before each model request, when the host assembles the prompt and collects the tools.

/** @typedef {import('./types.js').Context} Context */
/** @typedef {import('./types.js').Agent} Agent */

/** After the host's guidance on its own tools. Newer hosts number their sections anew, and name this place. */
const SECTION_ORDER = 190

/**
 * Holds every request until `prepare` is done. It must not reject, and resolves to whether it changed what the agent
 * is offered. The host has collected the tools by the time it calls us, so it is then made to assemble again.
 *
 * @param {Context} ctx
 * @param {(agent: Agent, signal: AbortSignal | undefined) => Promise<boolean>} prepare
 */
export function beforeEachRequest(ctx, prepare) {
  const prepared = new WeakSet()
  ctx.on('system-prompt/assemble', async (_assembly, context, next) => {
    if (context.agent && !prepared.delete(context) && await prepare(context.agent, context.signal)) {
      prepared.add(context)
      return ctx.get('systemPrompt').assemble(context)
    }
    return withLiteralSdk(await next())
  }, { prepend: true })
}

/**
 * Adds a section of foreign text to the system prompt. It goes in as a variable, since a section is a template.
 * @param {Context} ctx
 * @param {{ name: string, text(agent: Agent | undefined): string }} section
 */
export function addPromptSection(ctx, { name, text }) {
  const variable = name.replace(/\W/g, '_')
  ctx.inject(['systemPrompt'], ({ systemPrompt }) => {
    systemPrompt.variable(variable, (/** @type {{ agent?: Agent }} */ context) => text(context.agent))
    const order = systemPrompt.getSectionOrder?.('MCP_SERVERS') ?? SECTION_ORDER
    systemPrompt.section({ name, order, text: `{{${variable}}}` })
  })
}

/**
 * Code mode quotes tool descriptions in a section, where a server's `{{x}}` would fail the turn.
 * @param {{ sections: { name: string, text: string, interpolate?: boolean }[], variables: object }} assembly
 */
function withLiteralSdk(assembly) {
  const sdk = assembly.sections.find(section => section.name === 'tools:sdk')
  if (!sdk?.text.includes('{{') || sdk.interpolate === false || /^\{\{\w+\}\}$/.test(sdk.text)) return assembly
  return {
    ...assembly,
    sections: assembly.sections.map(section => section === sdk ? { ...sdk, text: '{{mcp_native_sdk}}' } : section),
    variables: { ...assembly.variables, mcp_native_sdk: sdk.text },
  }
}
