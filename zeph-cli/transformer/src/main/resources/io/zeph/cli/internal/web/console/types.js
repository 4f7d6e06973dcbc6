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
 */
/** @typedef {{name: string, version: number, streams: number}} ListedSchema */
/** @typedef {{name: string, kind: string, attribute?: string, buckets: string[]}} Field */
/** @typedef {{labels: Record<string, string>, owners: number, floor: number}} Population */
/** @typedef {Record<string, any>} Row */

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
