// The live part of a query's view, for one group at a time.

import { fill, h } from "../common/dom.js";
import { ago, number, time } from "../common/format.js";
import { emptyState, notice } from "../common/widgets.js";
import { bucketChart } from "./bucket-chart.js";
import { isFiltered } from "./having.js";
import { serverSentence } from "./local-times.js";
import { healthTiles, tile } from "./parts.js";
import { resultTable } from "./result-table.js";
import {
  HELD,
  groupsOf,
  isPartial,
  isSealed,
  isWithheld,
  noteOf,
  reasonOf,
  recoversUntil,
  startOf,
} from "./rows.js";
import { timeChart } from "./time-chart.js";

/** @typedef {import("./types.js").Query} Query */
/** @typedef {import("./rows.js").Group} Group */

const SEALED_ROWS =
  "These results are sealed for the query's recipient, who opens them with “zeph recipient open”. This server cannot read them.";

/** @param {import("./types.js").Row} row */
const markHeld = (row) => ({ ...row, [HELD]: row.reason === "population_below_minimum" });

/** @param {Query} query */
export function dashboard(query) {
  const groupKey = `group ${query.launch}`;
  const select = h("select", { id: "group", onchange: chooseGroup });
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

  function chooseGroup() {
    sessionStorage.setItem(groupKey, select.value);
    redraw();
  }

  /** @param {import("./feed.js").Feed} feed @param {import("./types.js").Status} status */
  function update(feed, status) {
    const held = feed.conflicts.length > 0 && feed.populations.every(({ owners }) => owners === 0);
    const groups = groupsOf(query, held ? feed.rows.map(markHeld) : feed.rows, feed.populations);
    const sealed = feed.rows.some(isSealed);
    const notices = [
      ...feed.conflicts.map((conflict) => notice("warn", serverSentence(conflict))),
      sealed && notice("info", SEALED_ROWS),
    ];
    const listed = new Set([...select.options].map((option) => option.value));
    for (const [value, { name }] of groups) {
      if (!listed.has(value))
        select.append(
          h("option", { value, selected: value === sessionStorage.getItem(groupKey) }, name),
        );
    }
    groupPicker.hidden = labels.length === 0 || select.length === 0;
    redraw = () => {
      const group = groups.get(select.value) ?? { name: "", rows: [] };
      const tiles = h(
        "dl",
        { class: "tiles" },
        participation(query, group, held),
        latest(query, group),
        healthTiles(status),
      );
      fill(summary, notices, tiles);
      results.hidden = group.rows.length === 0;
      fill(waiting, results.hidden && noRows(query));
      if (results.hidden) return;
      // Of a sealed row, only the contributors can be drawn.
      const drawn = sealed
        ? charts.slice(query.scope === "population" ? -1 : charts.length)
        : charts;
      charts.filter((chart) => !drawn.includes(chart)).forEach((chart) => chart.element.remove());
      [...drawn, rows].forEach((part) => part.update(group));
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

/** @param {Query} query @param {Group} group @param {boolean} held by another query */
function participation(query, { rows, population }, held) {
  if (query.scope !== "population")
    return tile("Rows", number(rows.length), "recent, of this stream");
  const last = rows.at(-1);
  const expected = last && noteOf(query, last, "expected");
  const of = expected === undefined ? "" : ` of ${number(expected)}`;
  const figure = !last || isWithheld(last) ? "–" : number(last.contributors) + of;
  if (!population) return tile("Contributors", figure, "in the last window");
  return population.owners === 0
    ? tile("Contributors", figure, held ? "held by another query" : "too few owners qualify", true)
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
    ? tile(label, recoversUntil(query, last) ? "Withheld so far" : "Withheld", reasonOf(last), true)
    : tile(
        label,
        isSealed(last)
          ? "Sealed"
          : isFiltered(last)
            ? "Filtered"
            : isPartial(last)
              ? "Partial"
              : "Released",
        last.window_end ? `ended ${ago(last.window_end)}` : time(startOf(last)),
      );
}

/** @param {Query} query */
const noRows = (query) =>
  query.state === "running"
    ? emptyState(
        "Waiting for the first result",
        `The first window starts at ${time(query.from)}. A row appears here soon after each window ends, unless HAVING leaves it out.`,
      )
    : emptyState(
        "No recent results",
        "This query wrote no rows, or they lie too far back in its topic.",
      );
