import { pythonWithSdk } from '../../scripts/lib/system.js'

/**
 * The path of a Python interpreter that has `mcp` at '1.9.0' or '2'.
 * Only outside CI may the machine lack Python; then this marks the test `t` as skipped and gives undefined.
 */
export function python(version, t) {
  const interpreter = pythonWithSdk(version)
  if (!interpreter) t.skip('Python 3.10 or later is not installed')
  return interpreter
}
