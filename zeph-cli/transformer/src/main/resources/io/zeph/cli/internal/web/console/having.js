// Windows that were released, but whose values the query's HAVING leaves out.

export const FILTERED = "Does not pass HAVING";

/** @param {import("./types.js").Row} row */
export const isFiltered = (row) => row.status === "filtered";
