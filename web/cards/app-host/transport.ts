import type { JSONRPCMessage } from '@modelcontextprotocol/client'
import { PostMessageTransport } from '@modelcontextprotocol/ext-apps/app-bridge'

/**
 * Talks to the sandbox's relay, which shares the thread of dsh's page. It is sent JSON text, since reading a large
 * cloned tree there takes ten times as long as parsing it.
 */
export class RelayTransport extends PostMessageTransport {
  constructor(private readonly relay: Window) {
    super(relay, relay)
  }

  override async send(message: JSONRPCMessage) {
    this.relay.postMessage(JSON.stringify(message), '*')
  }
}
