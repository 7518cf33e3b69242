declare module '*.css' {
  const text: string
  export default text
}

/** The host supplies this module at run time. Its icons were renamed between releases, so we use none. */
declare module '@deepseek-ai/dsh-client-ui-primitives' {
  import type { ButtonHTMLAttributes, ReactElement } from 'react'

  export interface ButtonProps extends ButtonHTMLAttributes<HTMLButtonElement> {
    variant?: 'primary' | 'ghost' | 'outline'
    size?: 'md' | 'sm'
  }
  export function Button(props: ButtonProps): ReactElement
  export function StateDot(props: { state: 'done' | 'warning' | 'ongoing' | 'error' }): ReactElement
}
