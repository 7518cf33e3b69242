/** How long an App takes to appear: from its card entering the page to the first frame drawn after its handshake. */
import { appIn, exampleServer, notesServer } from '../__test__/apps/support.js'
import { addWorkspace, openDsh, sendPrompt } from '../__test__/support/browser.js'
import { createDsh } from '../__test__/support/dsh.js'
import { call } from '../__test__/support/model.js'
import { median, printMachine, printTable } from './lib/report.js'

const ROUNDS = 7
const APPS = [
  ['a 2 KB page', 'mcp__notes__show'],
  ['server-basic-vanillajs', 'mcp__vanilla__get-time'],
]

function timeCards() {
  const started = new WeakMap()
  window.paints = []
  new MutationObserver(() => {
    for (const card of document.querySelectorAll('.mcp-card .app')) {
      if (!started.has(card)) started.set(card, performance.now())
      const start = started.get(card)
      if (card.ariaBusy === 'true' || start === null) continue
      started.set(card, null)
      requestAnimationFrame(() => window.paints.push(performance.now() - start))
    }
  }).observe(document, { subtree: true, childList: true, attributeFilter: ['aria-busy'] })
}

const cleanUps = []
const mcpServers = { notes: notesServer(), vanilla: exampleServer('basic-vanillajs') }
const dsh = await createDsh({ mcp: { mcpServers }, env: { SSH_CONNECTION: 'bench' } })
try {
  const page = await openDsh({ after: cleanUp => cleanUps.push(cleanUp) }, (await dsh.web()).url)
  await addWorkspace(page, dsh.workspace)
  await page.addInitScript(timeCards)

  async function paint(tool, index) {
    await sendPrompt(page, call(tool))
    await appIn(page.locator('.mcp-card').nth(index))
    return (await page.waitForFunction(at => window.paints[at], index)).jsonValue()
  }

  const rows = []
  for (const [label, tool] of APPS) {
    const [first, later] = [[], []]
    for (let round = 0; round < ROUNDS; round++) {
      await page.getByRole('button', { name: 'New Session' }).last().click()
      await page.locator('.mcp-card').first().waitFor({ state: 'detached' })
      await page.reload()
      first.push(await paint(tool, 0))
      later.push(await paint(tool, 1))
    }
    rows.push([label, median(first), median(later)])
  }
  printMachine()
  printTable(`First paint of an App in ms, median of ${ROUNDS}`, ['App', "A page's first card", 'A later card'], rows)
} finally {
  await Promise.all(cleanUps.map(cleanUp => cleanUp()))
  await dsh.close()
}
