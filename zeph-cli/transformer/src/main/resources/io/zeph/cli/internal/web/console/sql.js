// Writes SQL. A name from the server always stays one name.

import { capitalize, duration } from "../common/format.js";

/** @typedef {import("../common/types.js").Schema} Schema */

/** @param {string} name */
export const quote = (name) => `\`${name.replaceAll("`", "``")}\``;

/**
 * A query to start from, which some option of the schema allows: a noisy one, if there is one.
 * @param {Schema} schema
 * @param {import("../common/types.js").Attribute} attribute
 */
export function starterQuery(schema, attribute) {
  const offered = schema.options.filter((option) =>
    option.attributes.some((each) => each.attribute === attribute.name),
  );
  const option = ["dp-aggregate", "aggregate"]
    .map((kind) => offered.find((each) => each.kind === kind))
    .find(Boolean);
  const noisy = option?.kind === "dp-aggregate" ? affordable(option) : undefined;
  const { amount, unit, millis } = duration(noisy?.window ?? option?.windows[0] ?? schema.tick);
  const size = `${amount} ${unit.toUpperCase()}${amount === 1 ? "" : "S"}`;
  const x = quote(attribute.name);
  const items = [
    attribute.type === "enum" ? `COUNT(${x}) AS n` : `AVG(${x}) AS mean`,
    attribute.histogram && `HISTOGRAM(${x}) AS shape`,
  ].filter(Boolean);
  const name = `${capitalize(attribute.name.replace(/[^A-Za-z]/g, ""))}Stats`;
  return [
    `CREATE STREAM ${name}${noisy ? ` WITH (EPSILON = ${noisy.epsilon})` : ""} AS`,
    `SELECT ${items.join(",\n       ")}`,
    `FROM ${quote(schema.name)}`,
    `WINDOW TUMBLING (SIZE ${size}${millis < 60_000 ? ", GRACE PERIOD 3 SECONDS" : ""});`,
  ].join("\n");
}

/** A budget for life is spread over this many windows. */
const WINDOWS_FOR_LIFE = 100;

/**
 * The finest window that can have an epsilon of 1 for as long as the query runs, or else the
 * coarsest, with the epsilon that makes the budget last.
 * @param {import("../common/types.js").Option} option
 */
function affordable({ windows, budget = 0, budget_period }) {
  const offers = windows.map((window) => {
    const uses = budget_period
      ? Math.ceil(duration(budget_period).millis / duration(window).millis)
      : WINDOWS_FOR_LIFE;
    return { window, epsilon: Math.max(1, Math.floor((budget / uses) * 1e6)) / 1e6 };
  });
  const ample = offers.find(({ epsilon }) => epsilon >= 1);
  return ample ? { ...ample, epsilon: Math.floor(ample.epsilon * 10) / 10 } : offers.at(-1);
}
