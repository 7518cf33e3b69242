/** What cards use of the host's conversations. */

export interface Sessions {
  list: {
    getSnapshot(): { current?: string; byId: Record<string, { cwd?: string; running: boolean } | undefined> }
    subscribe(listener: () => void): () => void
  }
  binding(id: string): { session: Session } | undefined
}

interface Session {
  prompt(
    content: { type: 'text'; text: string }[],
    mode: 'queue',
  ): Promise<{ ok: boolean; error?: { message: string } }>
}

export function currentSession(sessions: Sessions) {
  const { current, byId } = sessions.list.getSnapshot()
  return current === undefined ? undefined : byId[current]
}

/** Takes the composer's own path, which resumes a conversation that dsh has not loaded, and leaves the draft alone. */
export async function sendAsUser(sessions: Sessions, id: string, text: string) {
  const outcome = await sessions.binding(id)?.session.prompt([{ type: 'text', text }], 'queue')
  if (!outcome?.ok) throw new Error(outcome?.error?.message ?? 'This conversation takes no messages.')
}
