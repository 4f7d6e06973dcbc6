// The view of each schema: its streams, its attributes and what owners can choose.

import { get, path } from "../common/api.js";
import { h, named } from "../common/dom.js";
import { count, durationInWords, number } from "../common/format.js";
import { live } from "../common/live.js";
import { badge, emptyState } from "../common/widgets.js";
import { isAvailable, termsOf } from "./choices.js";
import { heading, scroller, table } from "./parts.js";

/** @typedef {import("./types.js").Choices} Choices */
/** @typedef {import("../common/types.js").Schema & import("./types.js").ListedSchema & {choices: Choices[]}} Schema */

/** Counting what running queries hold costs the server as much as EXPLAIN. */
const REFRESH_MILLIS = 10_000;

/** @returns {Promise<Schema[]>} */
export async function loadSchemas() {
  /** @type {import("./types.js").ListedSchema[]} */
  const listed = await get("v1/schemas");
  return Promise.all(
    listed.map(async (each) => ({
      ...each,
      ...(await get(path`v1/schemas/${each.name}`)),
      choices: await get(path`v1/schemas/${each.name}/choices`),
    })),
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
    heading(h("h1", {}, "Schemas"), "What devices send, and what their owners allow."),
    live({ load: loadSchemas, render, every: REFRESH_MILLIS, signal }).element,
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
    h(
      "ul",
      { class: "attributes" },
      schema.attributes.map((each) => attribute(schema, each)),
    ),
    schema.metadata.length > 0 && scroller(`Metadata of ${name}`, metadata(schema)),
    schema.options.length > 0 && scroller(`Options of ${name}`, options(schema)),
    schema.options.some((each) => each.function) &&
      scroller(`Functions of ${name}`, functions(schema)),
  );
}

/** @param {Schema} schema @param {import("../common/types.js").Attribute} declared */
function attribute(schema, { name, type, min, max, symbols, description }) {
  const choices = schema.choices.find((each) => each.attribute === name);
  const range = min === undefined ? symbols.join(", ") : `${min} to ${max}`;
  const draft = {
    class: "button",
    href: path`#/new/${schema.name}/${name}`,
    "aria-label": `Draft a query of ${name}`,
    "data-key": path`${schema.name}/${name}`,
  };
  return h(
    "li",
    {},
    h(
      "div",
      {},
      h("h3", {}, named(name)),
      h("p", { class: "muted small" }, [type, range].filter(Boolean).join(" · ")),
      description && h("p", { class: "muted small" }, named(description)),
    ),
    h("div", { class: "small" }, choices && allowed(choices, schema.streams)),
    choices && isAvailable(choices, schema.streams) && h("a", draft, "Draft a query"),
  );
}

/** @param {Choices} choices @param {number} streams */
function allowed({ allowed, held_by }, streams) {
  const closed = allowed.reduce((rest, each) => rest - each.streams, streams);
  /** @param {number} some @param {import("../common/dom.js").Content} terms */
  const line = (some, terms) => h("p", {}, h("strong", {}, count(some, "stream")), ": ", terms);
  return [
    ...allowed.map((each) => line(each.streams, termsOf(each))),
    closed > 0 && line(closed, "Private"),
    ...Object.entries(held_by).map(([query, some]) =>
      h(
        "p",
        { class: "held" },
        h("a", { href: path`#/queries/${query}` }, named(query)),
        ` holds it for ${count(some, "stream")}, until that query ends.`,
      ),
    ),
  ];
}

/** @param {Schema} schema */
const metadata = (schema) =>
  table(
    [["Public metadata"], ["Type"], ["Values"], ["Description", "optional"]],
    schema.metadata.map(({ name, type, symbols, description }) => [
      named(name),
      type,
      symbols.join(", ") || "–",
      description,
    ]),
  );

/** @param {Schema} schema */
const functions = (schema) =>
  table(
    [["Proved function"], ["Option"], ["Outputs"], ["Parameters"], ["Hash", "optional"]],
    schema.options.flatMap(({ name, function: proved }) =>
      proved
        ? [
            [
              named(`${proved.name}(${proved.reads.join(", ")})`),
              named(name),
              proved.periods[0]?.outputs.map((each) => each.name).join(", ") ?? "–",
              proved.least_ticks > 0
                ? `Any that leave ${count(proved.least_ticks, "reading")} alike`
                : "Only the option's",
              h("code", { title: proved.hash }, `${proved.hash.slice(0, 12)}…`),
            ],
          ]
        : [],
    ),
  );

/** @param {Schema} schema */
const options = (schema) =>
  table(
    [
      ["Option on offer"],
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
