// Grants in plain words. What is readable, and when, is the controller's word and never a guess.

import { capitalize, duration, durationAsAdjective, list } from "../common/format.js";
import { ending, explainDays, isDaily, stretch } from "./times.js";
import { namesOf } from "./wording.js";

/**
 * One stream's part in a view.
 * @typedef {object} Grant
 * @property {string} view
 * @property {string} stream
 * @property {string} grantee
 * @property {string[]} attributes
 * @property {string} from
 * @property {string} [until]
 * @property {string} resolution
 * @property {boolean} raw
 * @property {string} released_until
 * @property {"running" | "complete" | "stopped" | "ended"} state
 * @property {Span[]} readable
 * @property {Span[]} upcoming
 * @property {string} [next_keys_at]
 * @property {string} [stop_point]
 */

/**
 * @typedef {object} Span
 * @property {string} from
 * @property {string} [until]
 * @property {string[]} attributes
 * @property {string[]} raw_attributes
 * @property {boolean} per_event
 */

/**
 * @typedef {object} Exposure
 * @property {string} view
 * @property {string[]} attributes
 * @property {boolean} same_grantee
 * @property {string} [from]
 * @property {string} [until]
 */

/** Keys are released about this often, however short a grant's windows. */
const RELEASE_MILLIS = 60_000;

/** @param {Grant[]} parts of one view @returns {[import("../common/widgets.js").Tone, string]} */
export function describeState(parts) {
  const open = parts.filter((part) => part.state !== "ended");
  if (open.length === 0) return ["plain", "Ended"];
  const running = open.filter((part) => part.state === "running" && part.upcoming.length > 0);
  if (running.length === 0) {
    if (open.some((part) => part.state === "stopped")) return ["plain", "Stopped"];
    return hasRead(open) ? ["good", "Can read"] : ["plain", "Nothing to read"];
  }
  if (!running.some((part) => part.next_keys_at)) return ["warn", "Paused"];
  return hasRead(open) ? ["info", "Gets new readings"] : ["plain", "Not yet"];
}

/** What was shared, and for which time. @param {Grant} grant */
export function describeTerms(grant) {
  const singles = singlesIn(grant);
  const totals = grant.attributes.filter((name) => !singles.includes(name));
  const what = [
    singles.length > 0 && `single readings of ${namesOf(singles)}`,
    totals.length > 0 && `${durationAsAdjective(grant.resolution)} totals of ${namesOf(totals)}`,
  ];
  const subject = capitalize(what.filter(Boolean).join(", and "));
  const until = grant.state === "ended" ? grant.released_until : grant.until;
  if (until === grant.from) return `${subject}.`;
  return `${subject}, for ${stretch(grant.from, until, isDaily(grant.resolution))}.`;
}

/** What the other person can read at this moment, and what follows. @param {Grant} grant */
export function describeAccess(grant) {
  const { readable, upcoming, state } = grant;
  if (state === "ended") {
    return readable.length === 0
      ? "They never got to read any of it."
      : "The service is told not to answer them. They may have kept a copy.";
  }
  return [describePresent(grant), upcoming.length > 0 && describeNext(grant)]
    .filter(Boolean)
    .join(" ");
}

/** @param {Grant} grant */
function describePresent(grant) {
  const { readable, upcoming, state } = grant;
  if (readable.length === 0) {
    return upcoming.length === 0 ? "They can read none of it." : "They cannot read any of it yet.";
  }
  const unbroken =
    readable.every((span, i) => span.from === (readable[i - 1]?.until ?? grant.from)) &&
    readable.every((span) => span.attributes.length === grant.attributes.length);
  if (!unbroken) return `They can now read ${listSpans(grant, readable)}.`;
  const until = /** @type {string} */ (readable[readable.length - 1].until);
  if (until !== grant.until) return `They can now read it up to ${ending(until)}.`;
  return state === "stopped"
    ? `They can still read it up to ${ending(until)}, and nothing later.`
    : "They can read all of it now.";
}

/** @param {Grant} grant */
function describeNext({ readable, resolution, state, next_keys_at, stop_point, from, until }) {
  if (!next_keys_at) return "Nothing more opens for them until your account has been renewed.";
  if (state === "stopped" && until) return `The rest, up to ${ending(until)}, opens for them soon.`;
  if (duration(resolution).millis <= RELEASE_MILLIS && stop_point !== from) {
    return "New readings open for them about a minute later.";
  }
  const which = readable.length === 0 ? "first" : "next";
  return `The ${which} part opens for them just after ${ending(next_keys_at)}.`;
}

/** Where the grant gives less, or more, than its terms suggest. @param {Grant} grant */
export function describeCaveats(grant) {
  const spans = [...grant.readable, ...grant.upcoming];
  const singles = singlesIn(grant);
  const unsent = grant.attributes.filter((name) => !singles.includes(name));
  const without = spans.filter((span) =>
    singles.some((name) => !span.raw_attributes.includes(name)),
  );
  const daily = isDaily(grant.resolution);
  return [
    daily && spans.length > 0 && explainDays(grant.from),
    grant.raw &&
      spans.length > 0 &&
      unsent.length > 0 &&
      `Your device sends no single readings of ${namesOf(unsent)} for this time, so they get totals instead.`,
    without.length > 0 &&
      `For ${list(without.map((span) => stretch(span.from, span.until, daily)))}, some single readings are not sent, so they get totals instead.`,
    spans.some((span) => span.per_event) &&
      "Your device sends each reading on its own, so these totals show them every single reading.",
  ].filter((line) => typeof line === "string" && line !== "");
}

/** @param {Grant[]} parts of one view, before it is stopped */
export function describeStop(parts) {
  const kept = parts.filter((part) => part.state !== "ended" && cutOf(part) !== part.from);
  return kept.length === 0
    ? "Nothing has opened for them yet. If you stop now, nothing ever will."
    : `If you stop now, they can still read what you shared up to ${ending(latest(kept.map(cutOf)))}. Nothing later opens for them.`;
}

/** @param {Grant[]} parts of one view, before it is ended */
export function describeEnd(parts) {
  const read = parts.filter((part) => part.readable.length > 0);
  return read.length === 0
    ? "Nothing has opened for them yet. If you end this now, nothing ever will."
    : `The service is told not to answer them any more. They could already read what you shared up to ${ending(latest(read.map((part) => part.released_until)))}, and that cannot be taken back.`;
}

/** @param {Exposure} exposure */
export function describeExposure({ view, attributes, same_grantee, from, until }) {
  const who = same_grantee
    ? `This person also got “${view}”. With both, they could`
    : `If they teamed up with the person who got “${view}”, they could`;
  return from
    ? `${who} work out your total of ${namesOf(attributes)} for ${stretch(from, until)}.`
    : `${who} work out your ${namesOf(attributes)} in more detail than you chose.`;
}

/** A key ends in its check digits, which are enough to compare by eye. @param {string} key */
export const keyEnding = (key, whose = "Their") => `${whose} key ends in ${key.slice(-8)}.`;

/** @param {Grant} part */
const cutOf = (part) => part.stop_point ?? part.until ?? part.released_until;

/** @param {string[]} instants */
const latest = (instants) => instants.reduce((a, b) => (Date.parse(a) > Date.parse(b) ? a : b));

/** @param {Grant[]} parts */
const hasRead = (parts) => parts.some((part) => part.readable.length > 0);

/** The attributes whose single readings open at some time. @param {Grant} grant */
const singlesIn = ({ attributes, readable, upcoming }) =>
  attributes.filter((name) =>
    [...readable, ...upcoming].some((span) => span.raw_attributes.includes(name)),
  );

/** @param {Grant} grant @param {Span[]} spans */
const listSpans = ({ attributes, resolution }, spans) =>
  spans
    .map((span) => {
      const only =
        span.attributes.length < attributes.length ? ` (only ${namesOf(span.attributes)})` : "";
      return stretch(span.from, span.until, isDaily(resolution)) + only;
    })
    .join(", and ");
