// Turns the entries of the share form into a request, or into mistakes in plain words.

import { capitalize, duration, durationAsAdjective } from "../common/format.js";
import { bordersOf } from "./times.js";

/** @typedef {{id: string, schema: import("../common/types.js").Schema, sendsSingles: boolean}} Source */
/** @typedef {{label: string, step: number, terms: {resolution?: string, raw?: boolean}}} Detail */
/** @typedef {"view" | "grantee" | "streams" | "attributes" | "first" | "last" | "detail"} FieldName */

/**
 * @typedef {object} Entries
 * @property {string} view
 * @property {string} grantee
 * @property {Source[]} sources
 * @property {string[]} attributes
 * @property {string} first a date, as in 2026-12-20
 * @property {string | null} last the same; empty for no end, and null if it is half filled in
 * @property {Detail} detail
 */

const MAX_NAME = 64;
const MAX_STREAMS = 100;

/** The levels of detail that all these devices can give, the least revealing first. @param {Source[]} sources */
export function detailsFor(sources) {
  const ticks = sources.map((each) => duration(each.schema.tick).millis);
  const fitting = ["1d", "1h", "1m"].filter((resolution) => {
    const { millis } = duration(resolution);
    return sources.every(
      ({ schema }, i) =>
        millis % ticks[i] === 0 && duration(schema.skip_borders).millis % millis === 0,
    );
  });
  /** @type {Detail[]} */
  const details = fitting.map((resolution) => ({
    label: totalsOf(resolution),
    step: duration(resolution).millis,
    terms: { resolution },
  }));
  const step = ticks.reduce((a, b) => (a / greatestDivisor(a, b)) * b, 1);
  const alike = new Set(ticks).size === 1;
  if (!alike || details.at(-1)?.step !== step) {
    const label = alike ? totalsOf(sources[0].schema.tick) : "Each device's finest totals";
    details.push({ label, step, terms: {} });
  }
  if (sources.some((each) => each.sendsSingles)) {
    details.push({ label: "Single readings", step, terms: { raw: true } });
  }
  return details;
}

/** What can be seen to be wrong without asking the controller. @param {Entries} entries */
export function mistakesIn({ view, grantee, sources, attributes, first, last }) {
  const key = grantee.replace(/\s/g, "");
  const bare = sources.find(
    ({ schema }) => !schema.attributes.some((each) => attributes.includes(each.name)),
  );
  /** @type {[FieldName, unknown, string][]} */
  const checks = [
    ["view", view.trim() === "", "Give this a name, such as “My doctor”."],
    ["view", view.trim().length > MAX_NAME, `Use at most ${MAX_NAME} letters.`],
    ["grantee", key === "", "You need their key to share."],
    // A secret key must not even reach the controller.
    [
      "grantee",
      key.includes("zeph-key-"),
      "This is their secret key, which nobody else should have. Ask them to make a new one, and to send you only its public key.",
    ],
    [
      "grantee",
      !key.startsWith("zeph-reader-"),
      "This is not a key for sharing. Theirs begins with “zeph-reader”.",
    ],
    ["streams", sources.length === 0, "Tick at least one device."],
    ["streams", sources.length > MAX_STREAMS, `Tick at most ${MAX_STREAMS} devices at a time.`],
    [
      "attributes",
      sources.length > 0 && attributes.length === 0,
      "Tick at least one thing that they may read.",
    ],
    ["attributes", bare, `Tick something that ${bare?.id} measures, or untick that device.`],
    ["first", first === "", "Choose the first day."],
    ["first", !isDate(first), "Choose a day from 1971 on, with a year of four digits."],
    [
      "last",
      last === null || (last && !isDate(last)),
      "Finish this date, or clear it to keep sharing.",
    ],
    ["last", last && last < first, "The last day cannot come before the first."],
  ];
  /** @type {Map<FieldName, string>} */
  const mistakes = new Map();
  for (const [name, wrong, text] of checks) {
    if (wrong && !mistakes.has(name)) mistakes.set(name, text);
  }
  return mistakes;
}

/** @param {Entries} entries without mistakes */
export const requestFor = ({ view, grantee, sources, attributes, first, last, detail }) => ({
  view: view.trim(),
  grantee,
  streams: sources.map((each) => each.id),
  attributes,
  ...bordersOf(first, last ?? "", detail.step),
  ...detail.terms,
});

/** @type {Record<string, [FieldName | undefined, string]>} */
const PROBLEMS = {
  invalid_view: ["view", "Use only letters, digits and ordinary signs."],
  view_taken: ["view", "You have used this name before. Choose another."],
  invalid_grantee: ["grantee", "This key is incomplete or mistyped. Copy all of it again."],
  invalid_streams: ["streams", "One of these devices is no longer yours. Reload the page."],
  invalid_attributes: ["attributes", "A ticked device measures none of these."],
  invalid_resolution: ["detail", "Your device cannot give this level of detail. Choose another."],
  invalid_range: ["last", "These days hold no whole total of your device. Choose more days."],
  too_many_windows: ["first", "That is too much at once. Choose a later day, or less detail."],
  too_many_keys: ["attributes", "That is too much at once. Tick fewer things."],
  too_many_grants: [undefined, "You share with too many people already. End one of them first."],
  suspended: [undefined, "First confirm your choices, at the top of this page."],
  certificate_invalid: [
    undefined,
    "You cannot share until your account has been renewed. Ask whoever sent you your sign-in link.",
  ],
};

/** The controller's refusal, and the field that it belongs beside, if any. @param {{code: string, message: string}} problem */
export const describeProblem = ({ code, message }) => PROBLEMS[code] ?? [undefined, message];

/** @param {string} length */
const totalsOf = (length) => capitalize(`${durationAsAdjective(length)} totals`);

/** @param {string} text */
const isDate = (text) => /^\d{4}-/.test(text) && text >= "1971" && text < "9999";

/** @param {number} a @param {number} b @returns {number} */
const greatestDivisor = (a, b) => (b === 0 ? a : greatestDivisor(b, a % b));
