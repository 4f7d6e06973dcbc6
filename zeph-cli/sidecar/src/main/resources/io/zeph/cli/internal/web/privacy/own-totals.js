// The part of a choice's dialog that adds the owner's own totals to blurred ones.

import { fill, h } from "../common/dom.js";
import { durationInWords } from "../common/format.js";
import { select } from "./form.js";
import { detail } from "./section.js";
import { OWN_NOT_BLURRED, describeLimits, termsFor } from "./wording.js";

/** @typedef {import("../common/types.js").Option} Option */
/** @typedef {import("./wording.js").Choice} Choice */

/** @param {Option} option */
export const allowsOwnTotals = ({ kind, protocol }) =>
  kind === "dp-aggregate" && protocol !== "two-server";

/** Whether it shows the service something of this owner alone. @param {{kind: string}} option */
export const isOwn = ({ kind }) => kind === "stream-aggregate" || kind === "proved";

/**
 * @param {string} attribute
 * @param {Option[]} offered
 * @param {Choice[]} known the attribute's choices, from the present ones back
 * @param {Choice | undefined} present the own totals that are now shared beside blurred ones
 * @param {() => void} onChange
 */
export function ownTotals(attribute, offered, known, present, onChange) {
  const options = offered.filter(isOwn);
  const element = h("div", { class: "stack", onchange: onChange });
  const terms = h("div", { class: "stack" });
  const box = h("input", { type: "checkbox", checked: Boolean(present), onchange: showTerms });
  const label = h(
    "label",
    { class: "option" },
    box,
    h(
      "span",
      {},
      h("strong", {}, "Also my own totals"),
      h("span", { class: "muted small" }, "Such as for a bill. ", OWN_NOT_BLURRED),
    ),
  );
  const ofOption = h("div", { class: "stack" });
  let option =
    known.flatMap((past) => options.filter((each) => each.name === past.option))[0] ?? options[0];
  /** @type {Choice | undefined} */
  let choice;
  let isOffered = false;

  /** @param {Option} next */
  function pick(next) {
    const own = termsFor(next, known);
    const limits = describeLimits(next.attributes.find((each) => each.attribute === attribute));
    [option, choice] = [next, own];
    fill(
      ofOption,
      select(
        next.function ? "Period of your proved result" : "Shortest period of your own totals",
        next.windows,
        own.window,
        durationInWords,
        (value) => (own.window = value),
      ),
      limits && detail(limits),
    );
  }

  function showTerms() {
    const which =
      options.length > 1 && select("Which of them", options, option, (each) => each.name, pick);
    fill(terms, box.checked && [which, ofOption]);
  }

  if (option) pick(option);
  return {
    element,
    choice: () => (isOffered && box.checked ? choice : undefined),
    /** @param {Option} first */
    offerBeside(first) {
      isOffered = options.length > 0 && allowsOwnTotals(first);
      showTerms();
      fill(element, isOffered && [label, terms]);
    },
  };
}
