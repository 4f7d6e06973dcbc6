// Writes SQL. A name from the server always stays one name.

/** @param {string} name */
export const quote = (name) => `\`${name.replaceAll("`", "``")}\``;
