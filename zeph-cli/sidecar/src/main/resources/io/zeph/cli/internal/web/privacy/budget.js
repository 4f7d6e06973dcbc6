// The section that shows what is left of each privacy budget.

import { get } from "../common/api.js";
import { named } from "../common/dom.js";
import { dateAndTime, number } from "../common/format.js";
import { badge, emptyState, meter } from "../common/widgets.js";
import { loadReported, unlisted } from "./reports.js";
import { detail, item, items } from "./section.js";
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
    "Each blurred total reveals a little, and uses up some of a budget. " +
    "When that runs out, your data is left out.",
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
  const renewal = period_end
    ? `It is refilled on ${dateAndTime(period_end)}.`
    : "It is never refilled.";
  return item(
    named(title(attribute)),
    [
      meter(`Budget left for ${title(attribute)}`, remaining / limit),
      detail(`${number(remaining)} of ${number(limit)} left for `, named(stream), `. ${renewal}`),
    ],
    remaining === 0 ? badge("warn", "Used up") : badge("good", `${percent || "Under 1"}% left`),
  );
}
