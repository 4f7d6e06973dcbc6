// The view of each schema: its streams, its attributes and what owners can choose.

import { get, path } from "../common/api.js";
import { h, named } from "../common/dom.js";
import { count, durationInWords, number } from "../common/format.js";
import { live } from "../common/live.js";
import { badge, emptyState } from "../common/widgets.js";
import { heading, scroller, table } from "./parts.js";

/** @typedef {import("../common/types.js").Schema & import("./types.js").ListedSchema} Schema */

/** @returns {Promise<Schema[]>} */
export async function loadSchemas() {
  /** @type {import("./types.js").ListedSchema[]} */
  const listed = await get("v1/schemas");
  return Promise.all(
    listed.map(async (each) => ({ ...each, ...(await get(path`v1/schemas/${each.name}`)) })),
  );
}

/** @param {import("./types.js").Context} context */
export function schemasView({ signal }) {
  /** @param {Schema[]} schemas */
  const render = (schemas) =>
    schemas.length === 0
      ? emptyState("No schemas yet", "An administrator adds one with “zeph sql --register FILE”.")
      : schemas.map(card);
  return [
    heading(h("h1", {}, "Schemas"), "What devices send, and what their owners can allow."),
    live({ load: loadSchemas, render, every: 5000, signal }).element,
  ];
}

/** @param {Schema} schema */
function card(schema) {
  const { name, description, version, tick, streams } = schema;
  const about = [
    description && [named(description), " · "],
    `version ${version} · ticks of ${durationInWords(tick)}`,
  ];
  return h(
    "section",
    { class: "card flush" },
    h(
      "div",
      { class: "spread" },
      h("div", {}, h("h2", {}, named(name)), h("p", { class: "muted small" }, ...about)),
      badge("good", count(streams, "stream")),
    ),
    scroller(`Attributes of ${name}`, attributes(schema)),
    schema.options.length > 0 && scroller(`Options of ${name}`, options(schema)),
  );
}

/** @param {Schema} schema */
function attributes(schema) {
  const encrypted = schema.attributes.map(({ name, type, min, max, symbols, description }) => [
    h(
      "a",
      {
        href: path`#/new/${schema.name}/${name}`,
        title: "Query this attribute",
        "data-key": path`${schema.name}/${name}`,
      },
      named(name),
    ),
    badge("info", "Encrypted"),
    type,
    min === undefined || max === undefined
      ? symbols.join(", ")
      : h("span", { class: "unbroken" }, `${min} to ${max}`),
    description,
  ]);
  const metadata = schema.metadata.map(({ name, type, symbols, description }) => [
    named(name),
    badge("plain", "Metadata"),
    type,
    symbols.join(", "),
    description,
  ]);
  return table(
    [["Attribute"], ["Stored as"], ["Type"], ["Values"], ["Description", "wide"]],
    [...encrypted, ...metadata],
  );
}

/** @param {Schema} schema */
const options = (schema) =>
  table(
    [
      ["Owners' option"],
      ["Kind", "unbroken"],
      ["Minimum owners"],
      ["Finest windows"],
      ["Budget", "unbroken"],
    ],
    schema.options.map(({ name, kind, clients, windows, budget, budget_period }) => [
      named(name),
      kind,
      clients.join(", ") || "–",
      windows.join(", ") || "–",
      budget ? `ε = ${number(budget)} ${budget_period ? `per ${budget_period}` : "for life"}` : "–",
    ]),
  );
