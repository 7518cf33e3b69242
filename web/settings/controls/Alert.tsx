/** Nothing, until there is a failure to announce. */
export function Alert({ error }: { error: Error | string | undefined }) {
  if (!error) return null
  return (
    <p role="alert" className="error">
      {typeof error === 'string' ? error : error.message}
    </p>
  )
}
