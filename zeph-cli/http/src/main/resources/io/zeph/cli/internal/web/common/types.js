// What both daemons answer. Their OpenAPI documents explain the fields.

/** @typedef {{name: string, roles: string[], owner?: string, display_name?: string}} Caller */

/**
 * @typedef {object} Schema
 * @property {string} name
 * @property {string} description
 * @property {string} tick
 * @property {string} skip_borders
 * @property {{name: string, description: string, type: string, symbols: string[], optional: boolean}[]} metadata
 * @property {Attribute[]} attributes
 * @property {Option[]} options
 */

/**
 * @typedef {object} Attribute
 * @property {string} name
 * @property {string} description
 * @property {string} type
 * @property {number} [min]
 * @property {number} [max]
 * @property {string[]} symbols
 * @property {boolean} histogram
 */

/** @typedef {"private" | "dp-aggregate" | "aggregate" | "proved" | "stream-aggregate" | "public"} Kind */

/**
 * @typedef {object} Option
 * @property {string} name
 * @property {string} description
 * @property {Kind} kind
 * @property {string} protocol
 * @property {number[]} clients
 * @property {string[]} windows
 * @property {number} [budget]
 * @property {string} [budget_period]
 * @property {Transformation[]} attributes
 * @property {ProvedFunction} [function]
 */

/**
 * @typedef {object} ProvedFunction
 * @property {string} name
 * @property {string} description
 * @property {string} hash
 * @property {string} source
 * @property {string[]} reads
 * @property {Record<string, string[]>} parameters
 * @property {number} least_ticks
 * @property {string} time_zone
 * @property {{window: string, bits: number, outputs: {name: string, min: string, max: string}[]}[]} periods
 */

/**
 * @typedef {object} Transformation
 * @property {string} attribute
 * @property {string} [only_where]
 * @property {number[]} edges
 * @property {number} shift
 * @property {number} perturb
 */

export {};
