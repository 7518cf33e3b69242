# The version ranges of dsh 0.1.0-rc.8 now pick cordis packages with which it cannot boot.
overrides:
  '@deepseek-ai/cordis': 4.0.1
  '@deepseek-ai/cordis-plugin-loader': 1.0.2
  '@deepseek-ai/cordis-plugin-hmr': 1.0.16
  '@deepseek-ai/cordis-plugin-include': 1.0.6
  '@deepseek-ai/cordis-plugin-timer': 1.1.3
  '@deepseek-ai/cordis-plugin-group': 1.0.1
allowBuilds:
  # Makes node-pty's spawn helper executable, which macOS needs.
  '@deepseek-ai/dsh-subprocess-local': true
  '@google/genai': false
  koffi: false
  node-pty: false
  protobufjs: false
# Lets tests import host packages.
publicHoistPattern: ['@deepseek-ai/*']
