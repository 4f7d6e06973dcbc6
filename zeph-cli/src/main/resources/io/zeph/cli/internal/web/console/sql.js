// Writes SQL. A name from the server always stays one name.

import { capitalize, duration } from "../common/format.js";

/** @typedef {import("../common/types.js").Schema} Schema */

/** @param {string} name */
export const quote = (name) => `\`${name.replaceAll("`", "``")}\``;

/**
 * A query to start from, which some option of the schema allows.
 * @param {Schema} schema
 * @param {import("../common/types.js").Attribute} attribute
 */
export function starterQuery(schema, attribute) {
  const offered = schema.options.filter((option) =>
    option.attributes.some((each) => each.attribute === attribute.name),
  );
  const option = ["aggregate", "dp-aggregate"]
    .map((kind) => offered.find((each) => each.kind === kind))
    .find(Boolean);
  const { amount, unit, millis } = duration(option?.windows[0] ?? schema.tick);
  const size = `${amount} ${unit.toUpperCase()}${amount === 1 ? "" : "S"}`;
  const x = quote(attribute.name);
  const items = [
    attribute.type === "enum" ? `COUNT(${x}) AS n` : `AVG(${x}) AS mean`,
    attribute.histogram && `HISTOGRAM(${x}) AS shape`,
  ].filter(Boolean);
  const name = `${capitalize(attribute.name.replace(/[^A-Za-z]/g, ""))}Stats`;
  return [
    `CREATE STREAM ${name}${option?.kind === "dp-aggregate" ? " WITH (EPSILON = 1)" : ""} AS`,
    `SELECT ${items.join(",\n       ")}`,
    `FROM ${quote(schema.name)}`,
    `WINDOW TUMBLING (SIZE ${size}${millis < 60_000 ? ", GRACE PERIOD 3 SECONDS" : ""});`,
  ].join("\n");
}
