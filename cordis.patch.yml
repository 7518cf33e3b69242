- insert:
    - id: mcp-native
      name: dsh-mcp-native
