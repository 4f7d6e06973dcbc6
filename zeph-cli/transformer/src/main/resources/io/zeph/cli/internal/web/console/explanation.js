// Shows the properties that EXPLAIN and DESCRIBE give.

import { h } from "../common/dom.js";
import { capitalize, count, number } from "../common/format.js";
import { meter, notice } from "../common/widgets.js";
import { TIME_ZONE, serverSentence, withLocalTimes } from "./local-times.js";
import { reasonOf } from "./rows.js";

/** @type {Record<string, [import("../common/widgets.js").Tone, string]>} */
const OUTCOMES = {
  refused: ["bad", "Launching this would be refused"],
  withheld: ["bad", "It would run, but give no results"],
  partly_withheld: ["warn", "Some windows would be withheld"],
  uncertain: ["info", "Some windows may be withheld"],
  released: ["good", "Ready: nothing that the server knows of is in the way"],
  derived: ["good", "Ready: it is answered from another query, and spends nothing"],
};

/** Properties that explain the outcome, with the words that lead in to each. */
const CAUSES = new Map([
  ["refusal", ""],
  ["in the way", ""],
  ["withheld", "Withheld: "],
  ["may be withheld", "May be withheld: "],
  ["time spent", "Time spent: "],
  ["no consent", "No consent: "],
]);

const SHOWN_APART = ["name", "outcome", "streams matching", "streams qualifying", "left out"];

/** These hold only names that users chose. */
const VERBATIM = ["schema", "reads", "fields"];

/** @param {string[][]} rows @param {string} name */
export const values = (rows, name) => rows.filter(([key]) => key === name).map((row) => row[1]);

/** @param {string[][]} rows pairs of a property and its value */
export function explanation(rows) {
  const matching = Number(values(rows, "streams matching")[0]);
  const qualifying = Number(values(rows, "streams qualifying")[0]);
  const share = `${number(qualifying)} of ${count(matching, "matching stream")} can take part`;
  const others = rows.filter(([key]) => !SHOWN_APART.includes(key) && !CAUSES.has(key));
  const refused = values(rows, "refusal").length > 0;
  const leftOut = values(rows, "left out").filter(
    (why) => !values(rows, "refusal")[0]?.includes(why),
  );
  return [
    verdict(rows),
    h("strong", {}, matching === 0 ? "No stream matches yet" : share),
    meter("Share of streams that can take part", matching && qualifying / matching),
    ...leftOut.map((why) => h("p", { class: "muted small" }, `Leaves out ${why}`)),
    // A refused query has no floor or noise to speak of.
    !refused && properties(others),
    !refused && h("p", { class: "muted small" }, `Times are in your time zone, ${TIME_ZONE}.`),
  ];
}

/** DESCRIBE gives no outcome, but can name a query that is in the way. @param {string[][]} rows */
function verdict(rows) {
  const [tone, title] = OUTCOMES[values(rows, "outcome")[0]] ?? ["warn", ""];
  const causes = rows
    .filter(([key]) => CAUSES.has(key))
    .map(([key, value]) => h("p", {}, serverSentence(CAUSES.get(key) + inWords(key, value))));
  return (
    (title || causes.length > 0) &&
    notice(tone, h("div", { class: "verdict" }, title && h("strong", {}, title), causes))
  );
}

/** Spells out the code of a withheld window's reason. @param {string} key @param {string} value */
const inWords = (key, value) =>
  key.endsWith("withheld")
    ? value.replace(/ \((\w+)\)$/, (_, reason) => `. ${forecastReason(reason)} (${reason})`)
    : value;

/** @param {string} reason */
const forecastReason = (reason) =>
  reason === "population_below_minimum" ? "Too few streams are left" : reasonOf({ reason });

/** @param {string[][]} rows */
const properties = (rows) =>
  h(
    "dl",
    { class: "properties" },
    rows.flatMap(([key, value], i) => [
      key !== rows[i - 1]?.[0] && h("dt", {}, capitalize(key)),
      h("dd", {}, VERBATIM.includes(key) ? value : withLocalTimes(value)),
    ]),
  );
