interface Props {
  label: string
  checked: boolean
  onChange: (checked: boolean) => void
}

/** The host has no switch among its primitives. */
export function Switch({ label, checked, onChange }: Props) {
  return (
    <button
      type="button"
      role="switch"
      className="switch"
      aria-checked={checked}
      aria-label={label}
      title={label}
      onClick={() => onChange(!checked)}
    />
  )
}
