import { fill, h, named } from "../common/dom.js";
import { number, time } from "../common/format.js";
import { badge } from "../common/widgets.js";
import { FILTERED, isFiltered } from "./having.js";
import { scroller, table } from "./parts.js";
import {
  isPartial,
  isSealed,
  isWithheld,
  noteOf,
  reasonOf,
  recoversUntil,
  startOf,
} from "./rows.js";
import { SUPPRESSED, SUPPRESSED_BUCKET, isSuppressed } from "./suppression.js";

/** @typedef {import("./types.js").Row} Row */
/** @typedef {import("./types.js").Field} Field */

const PAGE_ROWS = 10;
const SVG = "http://www.w3.org/2000/svg";

/** A group's rows, newest first. @param {import("./types.js").Query} query */
export function resultTable(query) {
  const counted = query.scope === "population";
  const fields = query.fields.filter(({ kind }) => ["value", "buckets", "detail"].includes(kind));
  /** @type {[import("../common/dom.js").Content, string?][]} */
  const columns = [
    [query.scope === "events" ? "Time" : "Window start", "unbroken"],
    ["Status", query.scope === "stream" ? "unbroken" : "optional"],
  ];
  if (counted) columns.push(["Contributors", "numeric"]);
  fields.forEach(({ name }) => columns.push([named(name), "numeric"]));

  const area = scroller("Results");
  const extent = h("span", { class: "muted small" });
  const more = h("button", { class: "quiet", onclick: showMore }, "Show more");
  /** @type {Row[]} */
  let rows = [];
  let limit = PAGE_ROWS;
  let shown = "";

  function showMore() {
    limit += 5 * PAGE_ROWS;
    draw();
    if (more.hidden) area.focus();
  }

  function draw() {
    const newest = rows.slice(-limit).reverse();
    fill(extent, `Newest ${number(newest.length)} of ${number(rows.length)}, in your time zone`);
    more.hidden = rows.length <= limit;
    // A selection survives as long as nothing is new.
    const state = JSON.stringify([newest, newest.map((row) => recoversUntil(query, row))]);
    if (shown !== (shown = state)) fill(area, table(columns, newest.map(cells)));
  }

  /** @param {Row} row */
  function contributors(row) {
    const expected = noteOf(query, row, "expected");
    const of = expected !== undefined && h("span", { class: "muted" }, ` of ${number(expected)}`);
    return counted ? [[number(row.contributors), of]] : [];
  }

  /** @param {Row} row */
  function revision(row) {
    const count = noteOf(query, row, "revision");
    return count > 0 ? [`revision ${count}`] : [];
  }

  /** @param {Row} row */
  function cells(row) {
    if (isWithheld(row)) {
      const until = recoversUntil(query, row);
      const reason = [
        h("span", { class: "reason" }, reasonOf(row)),
        " ",
        h("code", { class: "muted optional" }, row.reason),
        until && h("div", { class: "muted small" }, `Can still recover, until ${time(until)}`),
      ];
      return [time(startOf(row)), badge("warn", "Withheld"), reason];
    }
    if (isSealed(row)) {
      const note = h(
        "span",
        { class: "muted" },
        "Sealed",
        h("span", { class: "optional" }, " for the recipient"),
      );
      const status = badge("info", ["Sealed", ...revision(row)].join(", "));
      return [time(startOf(row)), status, ...contributors(row), note];
    }
    if (isFiltered(row)) {
      const status = badge("info", ["Filtered", ...revision(row)].join(", "));
      const note = h("span", { class: "muted" }, FILTERED);
      return [time(startOf(row)), status, ...contributors(row), note];
    }
    const distorted = ["shifted", "perturbed"].filter((how) => row[how] === true);
    if (fields.some(({ name }) => isSuppressed(row, name))) distorted.push("in part");
    return [
      time(startOf(row)),
      badge(
        isPartial(row) ? "warn" : "good",
        [isPartial(row) ? "Partial" : "Released", ...distorted, ...revision(row)].join(", "),
      ),
      ...contributors(row),
      ...fields.map((field) => valueCell(row, field)),
    ];
  }

  const top = h("div", { class: "spread" }, h("h2", {}, "Results"), extent);
  return {
    element: h("section", { id: "results", class: "card flush" }, top, area, more),
    /** @param {import("./rows.js").Group} group */
    update(group) {
      rows = group.rows;
      draw();
    },
  };
}

/** @param {Row} row @param {Field} field */
function valueCell(row, field) {
  const value = row[field.name];
  const few = isSuppressed(row, field.name);
  if (field.kind === "buckets" && Array.isArray(value)) {
    return sparkline(value, field.buckets, few ? SUPPRESSED_BUCKET : "–");
  }
  if (few) return h("span", { class: "muted", title: SUPPRESSED }, "Suppressed");
  const interval = row.ci95?.[field.name];
  return [
    named(text(value)),
    interval &&
      h("span", { class: "muted bounds" }, ` (${text(interval[0])} to ${text(interval[1])})`),
  ];
}

/** @param {unknown} value @returns {string} */
function text(value) {
  if (Array.isArray(value)) return value.map(text).join(", ");
  return typeof value === "number" ? number(value) : String(value ?? "–");
}

/** @param {(number | null)[]} values @param {string[]} buckets @param {string} missing */
function sparkline(values, buckets, missing) {
  const highest = Math.max(0, ...values.map(Number)) || 1;
  const bars = document.createElementNS(SVG, "path");
  bars.setAttribute(
    "d",
    values
      .map((value, i) => `M${i} 1h.8v${-Math.max(0.04, Number(value) / highest)}h-.8z`)
      .join(""),
  );
  const image = document.createElementNS(SVG, "svg");
  image.setAttribute("class", "spark");
  image.setAttribute("viewBox", `0 0 ${values.length} 1`);
  image.setAttribute("preserveAspectRatio", "none");
  image.append(bars);
  const label = values.map((value, i) => `${buckets[i]}: ${text(value ?? missing)}`).join("\n");
  return h("span", { role: "img", "aria-label": label, title: label }, image);
}
