// Values that a released row leaves out, since they would be those of too few owners.

export const SUPPRESSED = "Too few owners had such a value";

/** A row names the field, and not which of its buckets are empty instead. */
export const SUPPRESSED_BUCKET = "too few owners, or no value";

/**
 * Whether a field is null, or holds a null, for that reason.
 * @param {import("./types.js").Row} row @param {string} field
 */
export const isSuppressed = (row, field) =>
  Array.isArray(row.suppressed) && row.suppressed.includes(field);
