export const settings = {
  'api.unreachable': ['dsh is not answering. Check that it is still running.', 'dsh 没有响应，请确认它仍在运行。'],
  'api.foreign': [
    'Something else answered at {path} (HTTP {status}). If dsh-mcp-manager is installed too, remove it.',
    '{path} 由其他程序应答（HTTP {status}）。如果同时安装了 dsh-mcp-manager，请将其移除。',
  ],
} as const
