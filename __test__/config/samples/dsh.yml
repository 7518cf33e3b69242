- id: another-plugin
  config: { name: not-a-server }
- insert:
    - id: mcp-remote
      name: '@deepseek-ai/dsh-mcp-client'
      config:
        serverName: remote
        transport: streamable-http
        url: "@URL@"
        headers:
          Authorization: !!js '`Bearer ${process.env.SAMPLE_TOKEN}`'
        toolCallTimeoutMs: 90000
    - id: mcp-local
      name: '@deepseek-ai/dsh-mcp-client'
      config:
        serverName: local
        transport: stdio
        command: "@NODE@"
        args:
          - "@BRIDGE@"
          - !!js process.env.SAMPLE_PORT
