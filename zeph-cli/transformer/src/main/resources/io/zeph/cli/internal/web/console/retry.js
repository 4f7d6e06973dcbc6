// Asks the server to run a query's withheld windows again.

import { send } from "../common/api.js";
import { ask } from "../common/dialog.js";
import { h, named } from "../common/dom.js";
import { field, toast } from "../common/widgets.js";
import { TIME_ZONE, serverSentence } from "./local-times.js";
import { isWithheld, startOf } from "./rows.js";
import { quote } from "./sql.js";

/**
 * Suggests the time of the withheld rows that the page holds.
 * @param {import("./types.js").Query} query @param {import("./types.js").Row[]} rows
 */
export async function retry(query, rows) {
  const withheld = rows.filter(isWithheld);
  const ends = withheld.map((row) => Date.parse(row.window_end));
  const from = timeInput(ends.length ? Math.min(...withheld.map(startOf)) : Date.parse(query.from));
  const to = timeInput(ends.length ? Math.max(...ends) : Date.now());
  let message = "";

  async function action() {
    if (!(from.millis() < to.millis())) throw new Error("give a start, and an end that is later");
    const [since, until] = [from, to].map((each) => new Date(each.millis()).toISOString());
    const sql = `RETRY ${quote(query.name)} FROM '${since}' TO '${until}';`;
    message = (await send("POST", "v1/statements", { sql }))[0].message;
  }

  const done = await ask({
    title: ["Retry windows of ", named(query.name), "?"],
    body: [
      h(
        "p",
        {},
        "Each window of this time that has no released row runs again, in every group. What it releases uses up time or budget.",
      ),
      field("From", from.element),
      field("To", to.element),
      h("p", { class: "muted small" }, `Times are in your time zone, ${TIME_ZONE}.`),
    ],
    confirm: "Retry",
    action,
  });
  if (done) toast(serverSentence(message));
}

/** @param {number} suggested */
function timeInput(suggested) {
  const local = new Date(suggested - new Date(suggested).getTimezoneOffset() * 60_000);
  const value = local.toISOString().slice(0, 19);
  const element = h("input", { type: "datetime-local", step: 1, value });
  const shown = element.value;
  return {
    element,
    // A local time comes twice when the clocks go back, so one that is unchanged is not parsed.
    millis: () => (element.value === shown ? suggested : Date.parse(element.value)),
  };
}
