// Pieces that the console's views share.

import { path } from "../common/api.js";
import { h, named } from "../common/dom.js";
import { capitalize, dateAndTime, number, sentence } from "../common/format.js";
import { badge, notice } from "../common/widgets.js";
import { isNoisy } from "./lineage.js";

/** @typedef {import("../common/dom.js").Content} Content */
/** @typedef {import("./lineage.js").Linked} Linked */

/** @param {Content} title @param {Content} subtitle @param {Content} [actions] */
export const heading = (title, subtitle, actions) =>
  h(
    "header",
    { class: "spread" },
    h("div", {}, h("div", { class: "title" }, title), h("p", { class: "muted" }, subtitle)),
    h("div", { class: "actions" }, actions),
  );

/** @param {{launch: string}} query */
export const launchedAt = ({ launch }) => dateAndTime(new Date(Number(launch)).toISOString());

/** @param {string} state */
export const stateBadge = (state) =>
  badge(state === "running" ? "good" : "plain", capitalize(state));

/** A derived query has its source's noise, and no epsilon. @param {Linked} query */
export function noiseBadge(query) {
  if (!isNoisy(query)) return badge("warn", "Exact");
  return badge("info", query.fedBy ? "Noisy" : `Noisy, ε = ${number(Number(query.epsilon))}`);
}

/** @param {Linked} query @param {string} [key] tells several links to one query apart */
export const queryLink = ({ name, launch, replaced }, key = "query") =>
  h(
    "a",
    {
      href: replaced ? path`#/queries/${name}/${launch}` : path`#/queries/${name}`,
      "data-key": `${key} ${replaced ? launch : name}`,
    },
    named(name),
  );

/** @param {string} label @param {string} figure @param {string} note @param {boolean} [alarming] */
export const tile = (label, figure, note, alarming) =>
  h(
    "div",
    { class: `card tile${alarming ? " warn" : ""}` },
    h("dt", {}, label),
    h("dd", { class: "figure" }, figure),
    h("dd", { class: "muted" }, note),
  );

/** @param {import("./types.js").Status} status */
export const healthTiles = (status) => [
  tile("Lag", number(status.lag_records), "messages waiting on this server"),
  tile(
    "Missing controllers",
    number(status.controllers_missing),
    "answers missed since the start",
    status.controllers_missing > 0,
  ),
];

/** @param {import("./types.js").Status} status */
export const readiness = ({ obstacle }) =>
  obstacle && notice("warn", `This server is not ready. ${sentence(obstacle)}`);

/** Lets a wide table scroll, also by keyboard. @param {string} label @param {Content} [content] */
export const scroller = (label, content) =>
  h(
    "div",
    { class: "scroll", role: "group", tabindex: 0, "aria-label": label, "data-key": label },
    content,
  );

/**
 * @param {[heading: Content, style?: string][]} columns
 * @param {Content[][]} rows the last cell of a short row takes the rest of the width
 */
export function table(columns, rows) {
  /** @param {Content} content @param {number} index @param {Content[]} row */
  function cell(content, index, row) {
    const colspan = index === row.length - 1 ? columns.length - index : 1;
    return h(
      "td",
      colspan > 1 ? { colspan, class: "wide" } : { class: columns[index][1] },
      content,
    );
  }
  const headings = columns.map(([text, style]) => h("th", { scope: "col", class: style }, text));
  return h(
    "table",
    {},
    h("thead", {}, h("tr", {}, headings)),
    h(
      "tbody",
      {},
      rows.map((row) => h("tr", {}, row.map(cell))),
    ),
  );
}
