// The section that shows what is left of each privacy budget.

import { get } from "../common/api.js";
import { named } from "../common/dom.js";
import { badge, emptyState, meter } from "../common/widgets.js";
import { loadReported, unlisted } from "./reports.js";
import { detail, item, items } from "./section.js";
import { moment } from "./times.js";
import { title } from "./wording.js";

/**
 * @typedef {object} Budget
 * @property {string} stream
 * @property {string} attribute
 * @property {string} [period_end]
 * @property {number} limit
 * @property {number} remaining
 */

/** @type {import("./section.js").Section<[Budget[], import("./reports.js").Reported[]]>} */
export const budget = {
  id: "budget",
  title: "Your privacy budget",
  intro:
    "Even a blurred total reveals a little about you, so each one uses up part of a budget. " +
    "When too little is left, your data stays out of them.",
  load: (owner) =>
    Promise.all([get(`${owner.url}/budgets`), loadReported(owner).then(onlyBlurred)]),
  render: ([budgets, reported]) =>
    budgets.length + reported.length === 0
      ? emptyState("No budget needed", "A budget applies only where you choose blurred totals.")
      : items(budgets.map(row), unlisted(reported, "how much of its budget is left")),
};

/** @param {import("./reports.js").Reported[]} all */
const onlyBlurred = (all) =>
  all
    .map(({ stream, choices }) => ({
      stream,
      choices: choices.filter((each) => each.kind === "dp-aggregate"),
    }))
    .filter((each) => each.choices.length > 0);

/** @param {Budget} budget */
function row({ stream, attribute, period_end, limit, remaining }) {
  const percent = Math.floor((100 * remaining) / limit);
  const renewal = period_end ? `It is refilled on ${moment(period_end)}.` : "It is never refilled.";
  return item(
    named(title(attribute)),
    [
      meter(`Budget left for ${title(attribute)}`, remaining / limit),
      detail("Device: ", named(stream), `. ${renewal}`),
    ],
    remaining === 0 ? badge("warn", "Used up") : badge("good", `${percent || "Under 1"}% left`),
  );
}
