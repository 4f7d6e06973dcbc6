// The live part of a query's view, for one group at a time.

import { fill, h } from "../common/dom.js";
import { ago, number, time } from "../common/format.js";
import { emptyState } from "../common/widgets.js";
import { bucketChart } from "./bucket-chart.js";
import { healthTiles, readiness, tile } from "./parts.js";
import { resultTable } from "./result-table.js";
import { groupsOf, isWithheld, reasonOf, startOf } from "./rows.js";
import { timeChart } from "./time-chart.js";

/** @typedef {import("./types.js").Query} Query */
/** @typedef {import("./rows.js").Group} Group */

/** @param {Query} query */
export function dashboard(query) {
  const select = h("select", { id: "group", onchange: () => redraw() });
  const labels = query.fields.filter((field) => field.kind === "label").map(({ name }) => name);
  const caption = h("span", { class: "muted small" }, labels.join(", "));
  const groupPicker = h("label", { class: "group", hidden: true }, caption, select);
  const summary = h("div", { class: "stack" });
  const waiting = h("div");
  const charts = chartsOf(query);
  const rows = resultTable(query);
  const results = h(
    "div",
    { class: "stack" },
    h(
      "div",
      { class: "pair charts" },
      charts.map((chart) => chart.element),
    ),
    rows.element,
  );
  let redraw = () => {};

  /** @param {import("./feed.js").Feed} feed @param {import("./types.js").Status} status */
  function update(feed, status) {
    const groups = groupsOf(query, feed.rows, feed.populations);
    const listed = new Set([...select.options].map((option) => option.value));
    for (const [value, { name }] of groups) {
      if (!listed.has(value)) select.append(h("option", { value }, name));
    }
    groupPicker.hidden = labels.length === 0 || select.length === 0;
    redraw = () => {
      const group = groups.get(select.value) ?? { name: "", rows: [] };
      const tiles = h(
        "dl",
        { class: "tiles" },
        participation(query, group),
        latest(query, group),
        healthTiles(status),
      );
      fill(summary, readiness(status), tiles);
      results.hidden = group.rows.length === 0;
      fill(waiting, results.hidden && noRows(query));
      if (!results.hidden) [...charts, rows].forEach((part) => part.update(group));
    };
    redraw();
  }

  return {
    element: h("div", { class: "stack" }, summary, waiting, results),
    groupPicker,
    update,
    close: () => charts.forEach((chart) => chart.close()),
  };
}

/** @param {Query} query */
function chartsOf(query) {
  const charts = query.fields.flatMap((field) => {
    if (field.kind === "buckets") return [bucketChart(field)];
    return field.kind === "value" ? [timeChart(field.name, field.name)] : [];
  });
  return query.scope === "population"
    ? [...charts, timeChart("Contributors", "contributors", { againstFloor: true })]
    : charts;
}

/** @param {Query} query @param {Group} group */
function participation(query, { rows, population }) {
  if (query.scope !== "population")
    return tile("Rows", number(rows.length), "recent, of this stream");
  const last = rows.at(-1);
  const figure = !last || isWithheld(last) ? "–" : number(last.contributors);
  if (!population) return tile("Contributors", figure, "in the last window");
  return population.owners === 0
    ? tile("Contributors", figure, "too few owners qualify", true)
    : tile(
        "Contributors",
        figure,
        `floor ${number(population.floor)} · roster ${number(population.owners)}`,
      );
}

/** @param {Query} query @param {Group} group */
function latest(query, { rows }) {
  const last = rows.at(-1);
  const label = query.scope === "events" ? "Latest reading" : "Latest window";
  if (!last) return tile(label, "–", "none yet");
  return isWithheld(last)
    ? tile(label, "Withheld", reasonOf(last), true)
    : tile(
        label,
        "Released",
        last.window_end ? `ended ${ago(last.window_end)}` : time(startOf(last)),
      );
}

/** @param {Query} query */
const noRows = (query) =>
  query.state === "running"
    ? emptyState(
        "Waiting for the first result",
        `The first window starts at ${time(query.from)}. A row appears here soon after each window ends.`,
      )
    : emptyState(
        "No recent results",
        "This query wrote no rows, or they lie too far back in its topic.",
      );
