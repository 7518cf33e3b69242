import Ajv from 'ajv/dist/2020.js'

const ajv = new Ajv({ strict: false, validateSchema: false, validateFormats: false, code: { optimize: false } })

/** A function that says whether `schema` accepts a value. Throws if the validator cannot read the schema. */
export const compile = schema => ajv.compile(schema)

/** Model APIs check a tool's parameters against the meta-schema, and refuse the whole request if they fail. */
export const isWellFormed = schema => ajv.validateSchema(schema)
