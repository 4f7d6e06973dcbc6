// Queries and their releases in plain words. An owner is named as the cause only where they are.

import { durationAsAdjective, list } from "../common/format.js";
import { moment } from "./times.js";
import { namesOf, shortKey } from "./wording.js";

/** @typedef {{query: string, service: string, attributes: string[], last_until: string, obstacle?: string, held_by?: string}} FormerQuery */

/**
 * @typedef {object} Release
 * @property {string} stream
 * @property {string} service
 * @property {string} query
 * @property {string} scope
 * @property {string[]} attributes
 * @property {string} from
 * @property {string} until
 * @property {number} windows
 * @property {number} epsilon
 * @property {number} least_owners
 * @property {string} [function]
 */

const NOT_YOUR_DOING = "This is not because of your choices.";
const SET_UP_AGAIN = "Your device would have to be set up again for it.";

/** By the controller's codes. Any other is a fault of the query or the service. @type {Record<string, string>} */
const REFUSALS = {
  attribute_private: "It asks for something that you keep private.",
  needs_population: "It asks for your own figures, and you allow only group totals.",
  needs_noise: "It asks for exact totals, and you allow only blurred ones.",
  not_public: "It asks for single readings, which you do not share.",
  window_too_fine: "It asks for periods that you do not allow.",
  window_fixed: "It asks for periods that you do not allow.",
  time_zone_differs: "Its time zone is unknown here, so this program needs an update.",
  floor_too_low: "Its group is smaller than you allow.",
  only_proved: "It asks for totals, and you allow only a proved result.",
  function_not_approved: "You have not approved its calculation, or not for such periods.",
  parameters_not_approved: "It calculates with figures that you have not approved.",
  setup_missing: `A file that its proofs need is missing. ${NOT_YOUR_DOING}`,
  invalid_batches: `Your device's signed readings do not cover that time. ${NOT_YOUR_DOING}`,
  wrong_service: "You allow only another service to use your data.",
  wrong_protocol: "It adds up in another way than the one you chose.",
  colluders_too_few: "It protects you less than your choice demands.",
  predicate_required: "It asks for more detail than you allow.",
  buckets_too_fine: "It asks for more detail than you allow.",
  distortion_required: "It asks for more detail than you allow.",
  epsilon_above_budget: "One of its results would cost more than your whole privacy budget.",
  budget_exhausted: "Too little of your privacy budget is left for it.",
  suspended: "It waits for you to confirm your choices.",
  no_trusted_trustee: "It has no trustee whom you trust.",
  wrong_recipient: "Its results would not go to the recipient you named.",
  outside_validity: "Your choices do not cover this time.",
  backfill_not_allowed: "It asks for readings from before you made your choice.",
  metadata_mismatch: "It is about devices with other details than yours.",
  certificate_invalid: "Your account, or the service's, needs to be renewed.",
  schema_mismatch: SET_UP_AGAIN,
  counts_unproved: SET_UP_AGAIN,
  reveals_event_count: "Your device sends single readings, and blurring cannot hide how many.",
  reported_by_device:
    "What it asks for goes straight from your device to the service and a trustee, or lately did.",
  terms_changed:
    "Your choices or the device's details have changed since, and may no longer suit it.",
  before_restore: `It pauses briefly after your settings were restored. ${NOT_YOUR_DOING}`,
  interval_spent: `Another question has used that time already. ${NOT_YOUR_DOING}`,
};

/** @param {string} code */
export const describeRefusal = (code) =>
  REFUSALS[code] ?? `The service has not set it up as it should (${code}). ${NOT_YOUR_DOING}`;

/** @param {FormerQuery} query */
export function describeFormer({ attributes, last_until, obstacle, held_by }) {
  const last = `It last used your ${namesOf(attributes)} for the time up to ${moment(last_until)}.`;
  if (held_by) {
    return `${last} Now “${held_by}” uses that, and only one question can at a time. ${NOT_YOUR_DOING}`;
  }
  if (!obstacle) return `${last} It has ended, or the service has left you out. ${NOT_YOUR_DOING}`;
  return `${last} ${describeRefusal(obstacle)}`;
}

/** @param {{scope: string, epsilon: number, attributes: string[], window?: string, function?: string}} use */
export function describeUse({ scope, epsilon, attributes, window, function: proved }) {
  const what = namesOf(attributes);
  if (proved) {
    return `Your own ${window ? `${durationAsAdjective(window)} ` : ""}proved result “${proved}”, calculated from ${what}`;
  }
  if (scope === "events") return `Single readings of ${what}`;
  const manner = scope === "stream" ? "Your own" : epsilon > 0 ? "Blurred" : "Exact";
  return `${manner} ${window ? `${durationAsAdjective(window)} ` : ""}totals of ${what}`;
}

/** @param {{trustees: string[], recipient?: string}} query */
export function describeParties({ trustees, recipient }) {
  return [
    trustees.length === 1 && `Its trustee is ${trustees[0]}.`,
    trustees.length > 1 && `Its trustees are ${list(trustees)}; one honest one protects you.`,
    recipient && `Its results are locked for the holder of the key ${shortKey(recipient)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/**
 * Sums up each query's releases, the latest first. Only runs that touch are joined, so time in
 * between, such as while something was private, is never shown as released.
 * @param {Release[]} releases oldest first
 */
export function byQuery(releases) {
  /** @type {Map<string, Release & {runs: {from: string, until: string}[]}>} */
  const queries = new Map();
  for (const release of releases) {
    const { stream, service, query, scope, attributes, epsilon, from, until } = release;
    const key = JSON.stringify([
      stream,
      service,
      query,
      scope,
      attributes,
      epsilon,
      release.function,
    ]);
    const sum = queries.get(key) ?? { ...release, windows: 0, runs: [] };
    sum.windows += release.windows;
    sum.least_owners = Math.min(sum.least_owners, release.least_owners);
    const last = sum.runs.at(-1);
    if (!last || Date.parse(from) > Date.parse(last.until)) sum.runs.push({ from, until });
    else if (Date.parse(until) > Date.parse(last.until)) last.until = until;
    queries.set(key, sum);
  }
  return [...queries.values()].reverse().map((sum) => ({ ...sum, runs: sum.runs.reverse() }));
}
