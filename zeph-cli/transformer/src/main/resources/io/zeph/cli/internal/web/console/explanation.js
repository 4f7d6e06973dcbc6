// Shows the properties that EXPLAIN and DESCRIBE give.

import { h } from "../common/dom.js";
import { capitalize, count, number } from "../common/format.js";
import { meter, notice } from "../common/widgets.js";

const SHOWN_APART = ["name", "streams matching", "streams qualifying", "left out"];

/** @param {string[][]} rows @param {string} name */
export const property = (rows, name) => rows.find(([key]) => key === name)?.[1];

/** @param {string[][]} rows pairs of a property and its value */
export function explanation(rows) {
  const matching = Number(property(rows, "streams matching"));
  const qualifying = Number(property(rows, "streams qualifying"));
  const share = `${number(qualifying)} of ${count(matching, "matching stream")} can take part`;
  const others = rows.filter(([key]) => !SHOWN_APART.includes(key));
  return [
    h("strong", {}, matching === 0 ? "No stream matches yet" : share),
    meter("Share of streams that can take part", matching && qualifying / matching),
    ...rows
      .filter(([key]) => key === "left out")
      .map(([, why]) => notice("warn", `Leaves out ${why}`)),
    h(
      "dl",
      { class: "properties" },
      others.flatMap(([key, value], i) => [
        key !== others[i - 1]?.[0] && h("dt", {}, capitalize(key)),
        h("dd", {}, value),
      ]),
    ),
  ];
}
