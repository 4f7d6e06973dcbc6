// What owners allow for an attribute, in words.

import { durationInWords, number } from "../common/format.js";

/** @typedef {import("./types.js").Choices} Choices */

/** @type {Record<string, string>} */
const KINDS = {
  "dp-aggregate": "Noisy totals",
  aggregate: "Exact totals",
  "stream-aggregate": "Each stream's totals",
  public: "Single readings",
  proved: "Each stream's proved function",
};

/** @type {Record<string, string>} */
const PROTOCOLS = { trustees: "with trustees", "two-server": "under two-server" };

/** @param {import("./types.js").Choice} choice */
export const termsOf = ({ kind, clients, window, protocol, sealed }) =>
  [
    KINDS[kind] + (clients > 0 ? ` of ${number(clients)} or more owners` : ""),
    kind !== "public" &&
      `over ${durationInWords(window)}${protocol === "two-server" || kind === "proved" ? " exactly" : " or longer"}`,
    PROTOCOLS[protocol],
    sealed && "sealed for a recipient",
  ]
    .filter(Boolean)
    .join(", ");

/**
 * Whether a new query could have the attribute. Without streams it can be launched, and waits.
 * @param {Choices} choices @param {number} streams
 */
export const isAvailable = ({ allowed }, streams) =>
  streams === 0 || allowed.some(({ free }) => free > 0);

/** @param {Choices} choices */
export const isNoisy = ({ allowed }) => allowed.some(({ kind }) => kind === "dp-aggregate");
