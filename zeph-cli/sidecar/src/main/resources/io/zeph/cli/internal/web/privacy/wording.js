// Policies in plain words. Nothing here may promise more than docs/policies.md does.

import {
  capitalize,
  count,
  dateAndTime,
  duration,
  durationAsAdjective,
  list,
  number,
} from "../common/format.js";

/** @typedef {import("../common/types.js").Kind} Kind */
/** @typedef {{option: string, kind: Kind, protocol?: string, clients: number, window: string}} Choice */

/** @type {Choice} */
export const PRIVATE = { option: "private", kind: "private", clients: 0, window: "1s" };

/**
 * From the most private to the least.
 * @type {Record<Kind, {label: string, tone: import("../common/widgets.js").Tone, meaning: string}>}
 */
export const KINDS = {
  private: { label: "Private", tone: "plain", meaning: "Nobody can use it for anything." },
  "dp-aggregate": {
    label: "Blurred totals",
    tone: "good",
    meaning: "Added up with other people's, with random noise that helps to hide your part.",
  },
  aggregate: {
    label: "Group totals",
    tone: "info",
    meaning:
      "Added up exactly with other people's. A dishonest service could still work out your average.",
  },
  "stream-aggregate": {
    label: "Your own totals",
    tone: "warn",
    meaning: "The service sees your own totals, and knows that they are yours.",
  },
  public: {
    label: "Fully shared",
    tone: "bad",
    meaning: "The service can see each reading, and knows that it is yours.",
  },
};

/** @param {number} amount */
export const people = (amount) => count(amount, "person", "people");

/** "heart_rate" becomes "Heart rate". @param {string} name */
export const title = (name) => capitalize(name.replaceAll("_", " "));

/** @param {string[]} attributes */
export const namesOf = (attributes) =>
  list([...new Set(attributes)].map((name) => name.replaceAll("_", " ")));

/** @param {{protocol: string}} option */
export const needsTrustee = ({ protocol }) => protocol === "trustees" || protocol === "two-server";

/** @param {Choice} choice */
export function describeChoice({ kind, clients, window }) {
  const totals = `${durationAsAdjective(window)} totals`;
  return {
    private: "Not used for anything",
    "dp-aggregate": `Only in blurred ${totals} of at least ${people(clients)}`,
    aggregate: `Only in ${totals} of at least ${people(clients)}`,
    "stream-aggregate": `As your own ${totals}`,
    public: "Every single reading",
  }[kind];
}

/** @param {import("../common/types.js").Transformation | undefined} limits */
export function describeLimits(limits) {
  if (!limits) return "";
  const { only_where, edges, shift, perturb } = limits;
  return [
    only_where && `Only readings that count as “${only_where}” are used.`,
    edges.length > 0 && `Only ranges are shown, split at ${list(edges.map(number))}.`,
    shift > 0 && `Totals are moved by a secret amount of up to ${number(shift)}.`,
    perturb > 0 && `Each total is off by a random amount, typically ${number(perturb)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/**
 * Whom an owner must trust with a choice, if it hides the owner among others.
 * @param {{kind: Kind, protocol: string} | undefined} option @param {string[]} trustees
 */
export function describeTrust(option, trustees) {
  if (option?.kind === "dp-aggregate") return describeOthers(option, trustees);
  if (option?.kind !== "aggregate") return "";
  return `You need to trust the service: if it kept changing who is in your group, it could work out your average from the totals. ${describeOthers(option, trustees)}`;
}

/** @param {{kind: Kind, protocol: string}} option @param {string[]} trustees */
function describeOthers(option, trustees) {
  const others = "enough of the other people in the group do not help the service";
  if (!needsTrustee(option)) {
    return `You ${option.kind === "aggregate" ? "also trust" : "need to trust only"} that ${others}.`;
  }
  if (trustees.length === 0) return "This needs a trustee: an outside party whom you trust.";
  if (option.protocol === "two-server") {
    return `You need to trust ${trustees[0]}: it and the service together could read everything that your device reports. You also trust that ${others}. The period is fixed when your device encrypts, so no result can have another.`;
  }
  const [whom, one] =
    trustees.length === 1 ? [trustees[0], "it"] : [`each of ${list(trustees)}`, "one of them"];
  return (
    `You need to trust ${whom}: if ${one} helped the service, the two could see your own totals. ` +
    `You also trust that ${others}.`
  );
}

/**
 * A device knows only the terms that it was set up with.
 * @param {import("./section.js").Reporting | undefined} reporting @param {boolean} outdated
 */
export function describeReporting(reporting, outdated) {
  if (!outdated) return "";
  const until = "Set this device up again to apply your choices.";
  if (!reporting) return `${until} Until then, some of them share nothing.`;
  const what = namesOf(reporting.choices.map((choice) => choice.attribute));
  return `${until} Until then, it keeps reporting ${what} on its old terms. The service is told to ignore what you no longer allow, but ${reporting.light_server} could help it to open those totals for up to seven days after your change.`;
}

/** @param {{trustees: string[], recipient?: string}} query */
export function describeParties({ trustees, recipient }) {
  return [
    trustees.length === 1 && `Its trustee is ${trustees[0]}.`,
    trustees.length > 1 && `Its trustees are ${list(trustees)}; one honest one protects you.`,
    recipient && `Only the holder of the key ${shortKey(recipient)} can read its results.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** For recognising a key, not for checking it. @param {string} key */
export const shortKey = (key) => `…${key.slice(-12)}`;

/** @param {Choice} from @param {Choice} to @param {boolean} backfill */
export function describeEffect(from, to, backfill) {
  const past = "Results that were already released cannot be taken back.";
  if (from.protocol === "two-server" || to.protocol === "two-server") {
    const meanwhile =
      from.protocol === "two-server"
        ? ` For up to seven days, only the service's honesty stops what you allowed before, and another way of sharing may have to wait as long. ${past}`
        : " What you allowed before stops at once.";
    return `This is complete only once your device has been set up again.${from.kind === "private" ? "" : meanwhile}`;
  }
  if (allowsNoMore(to, from)) return `This takes effect at once. ${past}`;
  const opening = backfill
    ? "also applies to the readings that you have already sent."
    : "applies from the next period on, and not to your earlier readings.";
  return allowsNoMore(from, to)
    ? `This ${opening}`
    : `What you no longer allow stops at once. What you newly allow ${opening}`;
}

/** @param {{scope: string, epsilon: number, attributes: string[], window?: string}} use */
export function describeUse({ scope, epsilon, attributes, window }) {
  const what = namesOf(attributes);
  if (scope === "events") return `Single readings of ${what}`;
  const manner = scope === "stream" ? "Your own" : epsilon > 0 ? "Blurred" : "Exact";
  return `${manner} ${window ? `${durationAsAdjective(window)} ` : ""}totals of ${what}`;
}

/** @param {{subject: string, reason: string, at: string}} rejection */
export function describeRejection({ subject, reason, at }) {
  /** @type {Record<string, string>} */
  const reasons = {
    too_large: "it is too large",
    stream_taken: "somebody else's device has this name",
    untrusted_certificate: "your certificate is not valid",
    too_many_streams: "you have too many devices",
    from_the_future: "the device's clock is ahead",
    outside_epoch: "it came from a device that has been replaced",
    flood: "there are too many",
  };
  const what =
    {
      record: "a reading from this device",
      order: "a change to this device's history, or to who can see it",
    }[subject] ?? "this device's latest settings";
  return `On ${dateAndTime(at)} the service did not accept ${what}: ${reasons[reason] ?? reason}.`;
}

/** @param {string} refusal a code of the controller's */
export function describeRefusal(refusal) {
  /** @type {Record<string, string>} */
  const reasons = {
    attribute_private: "It asks for something that you keep private.",
    needs_population: "It asks for your own figures, and you allow only group totals.",
    needs_noise: "It asks for exact totals, and you allow only blurred ones.",
    not_public: "It asks for single readings, which you do not share.",
    window_too_fine: "It asks for periods that you do not allow.",
    floor_too_low: "Its group is smaller than you allow.",
    budget_exhausted: "Your privacy budget is used up.",
    suspended: "It waits for you to confirm your choices.",
    no_trusted_trustee: "It has no trustee whom you trust.",
    wrong_recipient: "Its results would not go to the recipient you named.",
    outside_validity: "Your choices do not cover this time.",
    backfill_not_allowed: "It asks for readings from before you made your choice.",
  };
  return reasons[refusal] ?? `It does not pass your checks (${refusal}).`;
}

/** @param {Choice} one @param {Choice} other */
function allowsNoMore(one, other) {
  if (one.kind === "private" || other.kind === "public") return true;
  return (
    one.option === other.option &&
    one.clients >= other.clients &&
    duration(one.window).millis % duration(other.window).millis === 0
  );
}
