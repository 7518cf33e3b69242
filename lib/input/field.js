// One field of an elicitation form as one of dsh's questions, which take options and free text but check nothing.

/** @typedef {{ label: string, value: unknown }} Choice */

/** @type {Record<string, [hint: string, accepts: (text: string) => boolean]>} */
const FORMATS = {
  email: ['an email address', text => /^[^\s@]+@[^\s@]+$/.test(text)],
  uri: ['a full URL', text => URL.canParse(text)],
  date: ['a date such as 2027-01-31', isDate],
  'date-time': [
    'a time such as 2027-01-31T09:00:00Z',
    text => isDate(text.slice(0, 10)) && /^.{10}T[\d:.]{8,}(Z|[+-]\d\d:\d\d)$/.test(text) && !isNaN(Date.parse(text)),
  ],
}

export class Field {
  #schema
  #required
  #choices

  /**
   * @param {string} name
   * @param {any} schema
   * @param {boolean} required
   */
  constructor(name, schema, required) {
    this.name = name
    this.#schema = schema ?? {}
    this.#required = required && this.#schema.default === undefined
    this.#choices = choicesOf(this.#schema)
  }

  /** The question, without its id and header. */
  question() {
    const { title, description, type, default: fallback } = this.#schema
    const notes = [
      this.#expectation(),
      this.#required ? 'required' : 'optional',
      fallback === undefined ? '' : `skip for ${JSON.stringify(fallback)}`,
    ]
    const subject = [title ?? this.name, description].filter(Boolean).join(': ')
    return {
      question: `${subject} (${notes.filter(Boolean).join('; ')})`,
      ...this.#choices && { options: this.#choices.map(({ label }) => ({ label })), multiSelect: type === 'array' },
    }
  }

  /**
   * What to send for an answer. A skipped field has no value, and the hub fills in its default.
   * @param {import('../host/questions.js').Answer | undefined} answer
   * @returns {{ valid: boolean, value?: unknown }}
   */
  read(answer) {
    const typed = answer?.custom?.trim()
    const given = [...answer?.selected ?? [], ...typed ? [typed] : []]
    if (given.length === 0) return { valid: !this.#required }

    const values = given.map(text => this.#parse(text))
    const value = this.#schema.type === 'array' ? [...new Set(values)] : values.at(-1)
    return { valid: !values.includes(undefined) && this.#withinLimits(value), value }
  }

  /**
   * @param {string} text
   * @returns {unknown} Undefined when the field cannot take it.
   */
  #parse(text) {
    const { type } = this.#schema
    if (this.#choices) {
      const exact = this.#choices.find(({ label }) => label === text)
      const typed = text.toLowerCase()
      const loose = this.#choices.find(one => [one.label, `${one.value}`].some(own => own.toLowerCase() === typed))
      return (exact ?? loose)?.value
    }
    if (type === 'integer') return Number.isSafeInteger(Number(text)) ? Number(text) : undefined
    if (type === 'number') return Number.isFinite(Number(text)) ? Number(text) : undefined
    return this.#format()?.[1](text) === false ? undefined : text
  }

  /** @param {any} value */
  #withinLimits(value) {
    const { least = -Infinity, most = Infinity } = this.#limits()
    const size = typeof value === 'string' || Array.isArray(value) ? [...value].length : Number(value)
    return size >= least && size <= most
  }

  /** @returns {{ least?: number, most?: number, unit: string }} */
  #limits() {
    const { type, minimum, maximum, minLength, maxLength, minItems, maxItems } = this.#schema
    if (type === 'array') return { least: minItems ?? undefined, most: maxItems ?? undefined, unit: ' choices' }
    if (type === 'string') return { least: minLength ?? undefined, most: maxLength ?? undefined, unit: ' characters' }
    return { least: minimum ?? undefined, most: maximum ?? undefined, unit: '' }
  }

  #format() {
    return Object.hasOwn(FORMATS, this.#schema.format) ? FORMATS[this.#schema.format] : undefined
  }

  #expectation() {
    const { type } = this.#schema
    const { least, most, unit } = this.#limits()
    const kind = type === 'integer' ? 'a whole number' : type === 'number' ? 'a number' : this.#format()?.[0]
    const range = [least !== undefined && `at least ${least}`, most !== undefined && `at most ${most}`].filter(Boolean)
    return [kind, range.length > 0 && range.join(' and ') + unit].filter(Boolean).join(', ')
  }
}

/**
 * @param {any} schema
 * @returns {Choice[] | undefined}
 */
function choicesOf(schema) {
  if (schema.type === 'boolean') return [{ label: 'Yes', value: true }, { label: 'No', value: false }]
  const { enum: values, enumNames, oneOf, anyOf } = (schema.type === 'array' ? schema.items : schema) ?? {}
  const titled = Array.isArray(values)
    ? values.map((value, index) => ({ const: value, title: enumNames?.[index] }))
    : oneOf ?? anyOf
  if (!Array.isArray(titled)) return undefined

  // An answer comes back as its label, so two choices cannot share one.
  const labels = titled.map(choice => String(choice?.title ?? choice?.const))
  const distinct = new Set(labels).size === labels.length
  return titled.map((choice, index) => ({
    label: distinct ? labels[index] : `${labels[index]} (${choice?.const})`,
    value: choice?.const,
  }))
}

/** @param {string} text */
function isDate(text) {
  // `Date` rolls 30 February over into March.
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true
}
