// Shows what a proved function reveals, in a choice's dialog and beside the choice.

import { h, named } from "../common/dom.js";
import { notice } from "../common/widgets.js";
import { CANNOT_SHOW, describeProved, parameterLines } from "./proved-wording.js";
import { detail, folded } from "./section.js";

/** @typedef {import("../common/types.js").Option} Option */

/** A longer list of figures would push the rest out of sight. */
const MOST_SHOWN_CHARACTERS = 300;

/**
 * Nothing, unless the option has a function.
 * @param {Option | undefined} option @param {string} window @param {string} attribute
 * @param {string} key tells this place from others on the page
 */
export function provedTerms(option, window, attribute, key) {
  const proved = option?.function;
  if (!proved) return null;
  const points = describeProved(proved, window, attribute);
  const lines = parameterLines(proved);
  const figures = lines.map((line) => detail(named(line)));
  const label = proved.least_ticks > 0 ? "Its figures unless it changes them" : "Its figures";
  return h(
    "div",
    { class: "proved small" },
    h(
      "p",
      {},
      h("strong", {}, "The calculation “", named(proved.name), "”. "),
      proved.description && ["The service describes it so: ", named(proved.description)],
    ),
    points.length === 0
      ? notice("warn", h("p", {}, CANNOT_SHOW))
      : h(
          "ul",
          {},
          points.map((point) => h("li", {}, named(point))),
        ),
    lines.join("").length > MOST_SHOWN_CHARACTERS
      ? folded(`${key} figures`, label, figures)
      : lines.length > 0 && [h("p", {}, `${label}:`), ...figures],
    folded(
      `${key} source`,
      "The exact calculation",
      h("pre", {}, proved.source),
      detail("You approve it by its fingerprint: ", h("code", {}, proved.hash)),
    ),
  );
}

/**
 * The hash by which an owner approves an option's function, once the page has shown it.
 * @param {Option | undefined} option
 */
export function approvalOf(option) {
  if (option?.function?.periods.length === 0) throw new Error(CANNOT_SHOW);
  return option?.function?.hash;
}
