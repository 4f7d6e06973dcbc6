// What the server answers, and what views share. Its OpenAPI document explains the fields.

/** @typedef {{signal: AbortSignal, mayLaunch: boolean}} Context */
/**
 * @typedef {object} ListedQuery
 * @property {string} name
 * @property {string} launch
 * @property {string} state
 * @property {string} schema
 * @property {string} from
 * @property {string} sql
 * @property {string} epsilon
 * @property {string} source the name of the query that feeds it, or empty
 */
/** @typedef {{name: string, version: number, streams: number}} ListedSchema */
/** @typedef {{name: string, kind: string, attribute?: string, buckets: string[]}} Field */
/** @typedef {{labels: Record<string, string>, owners: number, floor: number}} Population */
/** @typedef {Record<string | symbol, any>} Row */
/** @typedef {{attribute: string, allowed: Choice[], held_by: Record<string, number>}} Choices */

/**
 * @typedef {object} Choice
 * @property {string} kind
 * @property {string} protocol
 * @property {number} clients
 * @property {string} window
 * @property {boolean} sealed
 * @property {number} streams
 * @property {number} free
 */

/**
 * @typedef {object} Query
 * @property {string} name
 * @property {string} launch
 * @property {string} state
 * @property {string} schema
 * @property {string} sql
 * @property {string} topic
 * @property {string} scope
 * @property {string} window
 * @property {string} from
 * @property {number} epsilon
 * @property {Field[]} fields
 * @property {boolean} [replaced] whether a later launch has its name, which the console adds
 */

/**
 * @typedef {object} Status
 * @property {string} [obstacle]
 * @property {number} lag_records
 * @property {number} records_accepted
 * @property {number} controllers_missing
 * @property {number} windows_released
 * @property {number} windows_withheld
 */

export {};
