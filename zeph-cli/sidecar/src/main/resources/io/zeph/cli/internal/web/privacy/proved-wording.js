// Proved functions in plain words. Nothing here may promise more than docs/proved.md does.

import { count, durationInWords, list } from "../common/format.js";
import { namesOf } from "./wording.js";

/** @typedef {import("../common/types.js").ProvedFunction} ProvedFunction */

export const CANNOT_SHOW =
  "What this calculation reveals cannot be worked out here, so it cannot be approved. Tell whoever sent you your sign-in link.";

/** @param {string} digits */
const exactly = (digits) => BigInt(digits).toLocaleString("en");

/**
 * What an owner gives away by approving a function, or nothing if that is unknown.
 * @param {ProvedFunction} proved @param {string} window @param {string} attribute
 * @returns {string[]}
 */
export function describeProved(proved, window, attribute) {
  const period = proved.periods.find((each) => each.window === window);
  if (!period) return [];
  const outputs = period.outputs.map(
    ({ name, min, max }) => `“${name}” (from ${exactly(min)} to ${exactly(max)})`,
  );
  const others = proved.reads.filter((each) => each !== attribute);
  return [
    `For each period of ${durationInWords(window)}, the service learns ${list(outputs)}, or that the calculation failed, and knows that this is yours.`,
    `That tells it at most ${count(period.bits, "bit")} a period: as much as the answers to ${count(period.bits, "yes-or-no question")}.`,
    `Periods and times of day are those of ${proved.time_zone}.`,
    "It also sees at which times your device has a reading.",
    describeParameters(proved),
    others.length > 0 &&
      `It also uses your ${namesOf(others)}, and runs only if you allow it there too.`,
  ].filter((point) => typeof point === "string");
}

/** @param {ProvedFunction} proved */
function describeParameters({ parameters, least_ticks }) {
  if (least_ticks > 0) {
    return `The service may change the figures that it calculates with, such as prices. Each reading must then be treated like at least ${count(least_ticks - 1, "other")}. The service may learn what it likes about each such group as a whole, such as its total.`;
  }
  return (
    Object.keys(parameters).length > 0 &&
    "The service cannot change the figures that it calculates with, unless you approve again."
  );
}

/** A line for each parameter, in which a run of equal values is told once. @param {ProvedFunction} proved */
export const parameterLines = ({ parameters }) =>
  Object.entries(parameters).map(([name, values]) => {
    const starts = [...values.keys()].filter((at) => at === 0 || values[at] !== values[at - 1]);
    const runs = starts.map((at, i) => {
      const length = (starts[i + 1] ?? values.length) - at;
      return exactly(values[at]) + (length > 1 ? ` (${length} times)` : "");
    });
    return `${name}: ${runs.join("; ")}`;
  });
