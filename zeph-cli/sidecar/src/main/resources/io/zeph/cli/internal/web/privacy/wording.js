// Policies in plain words. Nothing here may promise more than docs/policies.md does.

import {
  capitalize,
  count,
  durationAsAdjective,
  isMultiple,
  list,
  number,
} from "../common/format.js";
import { ending, moment } from "./times.js";

/** @typedef {import("../common/types.js").Kind} Kind */
/**
 * With `also`, the owner's own totals are shared beside blurred ones.
 * @typedef {{option: string, kind: Kind, protocol?: string, clients: number, window: string, also?: Choice}} Choice
 */

/** @type {Choice} */
export const PRIVATE = { option: "private", kind: "private", clients: 0, window: "1s" };

/**
 * From the most private to the least.
 * @type {Record<Kind, {label: string, tone: import("../common/widgets.js").Tone, meaning: string}>}
 */
export const KINDS = {
  private: { label: "Private", tone: "plain", meaning: "It is left out of every result." },
  "dp-aggregate": {
    label: "Blurred totals",
    tone: "good",
    meaning: "Added up with other people's, and changed a little at random to help hide your part.",
  },
  aggregate: {
    label: "Group totals",
    tone: "info",
    meaning:
      "Added up exactly with other people's. A dishonest service could still work out your average.",
  },
  proved: {
    label: "Proved result",
    tone: "warn",
    meaning:
      "The service sees the result of one calculation, such as your bill, with proof that it is right. It learns no more of your readings than that result shows.",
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

/** @param {Choice} first @param {Choice} [also] @returns {Choice} */
export const together = (first, also) => (also ? { ...first, also } : first);

/** @param {Choice} choice @returns {Choice[]} */
export const partsOf = ({ also, ...first }) => (also ? [first, also] : [first]);

export const OWN_NOT_BLURRED =
  "The service sees your own totals, and knows that they are yours. The blurring does not hide them.";

/** @param {Choice} choice */
export function describeChoice({ kind, clients, window, also }) {
  const totals = `${durationAsAdjective(window)} totals`;
  if (also) {
    const own = `${durationAsAdjective(also.window)} ${also.kind === "proved" ? "proved result" : "totals"}`;
    return `In blurred ${totals} of at least ${people(clients)}, and as your own ${own}`;
  }
  return {
    private: "Not used in any result",
    "dp-aggregate": `Only in blurred ${totals} of at least ${people(clients)}`,
    aggregate: `Only in ${totals} of at least ${people(clients)}`,
    proved: `Only as your own ${durationAsAdjective(window)} proved result`,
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
 * @param {boolean} [besideOwn] whether the owner's own totals are shared too
 */
export function describeTrust(option, trustees, besideOwn) {
  if (option && besideOwn) return `For the blurred totals: ${describeOthers(option, trustees)}`;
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
  if (trustees.length === 0)
    return "This needs a trustee: an outside organisation that checks on the service for you.";
  if (option.protocol === "two-server") {
    return `You need to trust ${trustees[0]}: it and the service together could read everything that your device reports. You also trust that ${others}. The period is fixed when your device is set up, so no result can have another.`;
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

/** A named recipient takes the service's place, and rules some choices out. @param {{kind: Kind, protocol?: string}} choice */
export function describeWithRecipient({ kind, protocol }) {
  if (protocol === "two-server" || kind === "proved")
    return "This shares nothing, since its results cannot be locked for your recipient.";
  if (kind === "public")
    return "Only your recipient gets results, and only totals: single readings cannot be locked for them.";
  return kind === "private" ? "" : "The results go to your recipient instead of the service.";
}

/** @param {{valid_from?: string, valid_until?: string}} policy @param {number} now */
export function describeValidity({ valid_from, valid_until }, now) {
  if (valid_until && Date.parse(valid_until) <= now) {
    return `Your choices ran out at ${ending(valid_until)}, so later readings are in no result. Ask whoever sent you your sign-in link to extend them.`;
  }
  const from = valid_from ? ` from ${moment(valid_from)}` : "";
  const until = valid_until ? ` up to ${ending(valid_until)}` : "";
  return from || until ? `Your choices cover only readings${from}${until}.` : "";
}

/**
 * The terms to offer with an option: the present ones, else those that the owner had before, else
 * the strictest.
 * @param {import("../common/types.js").Option} option
 * @param {Choice[]} known the attribute's choices, from the present one back
 * @returns {Choice}
 */
export function termsFor({ name, kind, protocol, clients, windows }, known) {
  const same = known.find((each) => each.option === name);
  const window = windows.at(-1) ?? PRIVATE.window;
  return { ...(same ?? { option: name, kind, protocol, clients: clients.at(-1) ?? 0, window }) };
}

/** For recognising a key, not for checking it. @param {string} key */
export const shortKey = (key) => `…${key.slice(-12)}`;

/** With trustees, an owner's part of a total is sent before the total's group is complete. */
export const STILL_WAITING =
  "Your locked part of a total that still waits for other people may already be with the service, which is told to drop it. A dishonest service could still finish that total, but only as you had allowed it.";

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
  const waiting = from.protocol === "trustees" ? ` ${STILL_WAITING}` : "";
  if (isCoveredBy(to, from)) return `This takes effect at once. ${past}${waiting}`;
  const opening = backfill
    ? "also applies to the readings that you have already sent."
    : "applies from the next period on, and not to your earlier readings.";
  return isCoveredBy(from, to)
    ? `This ${opening}`
    : `What you no longer allow stops at once. What you newly allow ${opening}${waiting}`;
}

/** @param {Choice} one @param {Choice} other */
const isCoveredBy = (one, other) =>
  partsOf(one).every((part) => partsOf(other).some((each) => allowsNoMore(part, each)));

/** @param {{subject: string, reason: string, at: string}} rejection */
export function describeRejection({ subject, reason, at }) {
  /** @type {Record<string, string>} */
  const reasons = {
    too_large: "it is too large",
    stream_taken: "somebody else's device has this name",
    untrusted_certificate: "your account needs to be renewed",
    too_many_streams: "you have too many devices",
    from_the_future: "the device's clock is ahead",
    outside_epoch: "it came from a device that has been replaced",
    flood: "there are too many",
    other_sensor: "it was signed by another sensor than this device's own",
  };
  const what =
    {
      record: "a reading from this device",
      order: "a change to this device's history, or to who can see it",
    }[subject] ?? "this device's latest settings";
  return `On ${moment(at)} the service did not accept ${what}: ${reasons[reason] ?? reason}.`;
}

/** @param {Choice} one @param {Choice} other */
function allowsNoMore(one, other) {
  if (one.kind === "private" || other.kind === "public") return true;
  return (
    one.option === other.option &&
    one.clients >= other.clients &&
    (one.kind === "proved" ? one.window === other.window : isMultiple(one.window, other.window))
  );
}
