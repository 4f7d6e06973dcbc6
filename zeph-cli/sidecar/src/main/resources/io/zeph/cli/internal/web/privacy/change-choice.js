import { path } from "../common/api.js";
import { ask } from "../common/dialog.js";
import { fill, h, named } from "../common/dom.js";
import { durationInWords } from "../common/format.js";
import { notice } from "../common/widgets.js";
import { report, save } from "./changes.js";
import { goTo, input, labelled, mark, select } from "./form.js";
import { allowsOwnTotals, isOwn, ownTotals } from "./own-totals.js";
import { approvalOf, provedTerms } from "./proved.js";
import { detail } from "./section.js";
import {
  KINDS,
  PRIVATE,
  describeChoice,
  describeEffect,
  describeLimits,
  describeTrust,
  describeWithRecipient,
  needsTrustee,
  partsOf,
  people,
  termsFor,
  title,
  together,
} from "./wording.js";

/** @typedef {import("../common/types.js").Option} Option */
/** @typedef {import("./wording.js").Choice} Choice */

/** @type {Option} */
const KEEP_PRIVATE = {
  name: PRIVATE.option,
  kind: PRIVATE.kind,
  description: "",
  protocol: "",
  clients: [],
  windows: [],
  attributes: [],
};

/**
 * Offers the schema's options for an attribute, and says what the pick means before it is saved.
 * @param {import("./choices.js").Device} device
 * @param {import("../common/types.js").Attribute} attribute
 * @param {Choice} current
 * @param {import("./section.js").Owner} owner
 */
export async function changeChoice({ stream, schema, policy }, { name }, current, owner) {
  const offered = optionsFor(name, schema.options);
  const terms = h("div", { class: "terms" });
  const trust = h("div", { class: "stack" });
  const former = policy.earlier_choices.filter((each) => each.attribute === name);
  const known = [...partsOf(current), ...former];
  const own = ownTotals(name, offered, known, current.also, showOutcome);
  // It moves into the picked option, where a phone has it in sight.
  const panel = h("div", { class: "stack panel" }, terms, own.element, trust);
  const outcome = h("div", { class: "small", "aria-live": "polite" });
  const backfill = h("input", { type: "checkbox", onchange: showOutcome });
  const trustees = input("text", { value: policy.trustees.join(", "), autocapitalize: "none" });
  const trusteeField = labelled(
    "Trustees whom you trust",
    trustees,
    "Outside organisations that check on the service. Put commas between their names.",
  );
  trustees.addEventListener("input", () => {
    mark(trusteeField);
    showOutcome();
  });
  const trusted = () =>
    trustees.value
      .split(",")
      .map((each) => each.trim())
      .filter(Boolean);
  // A name can hold a comma, so an untouched list is never split and sent again.
  const changesTrustees = () =>
    needsTrustee(option) && trustees.value !== policy.trustees.join(", ");
  let option = offered.find((each) => each.name === current.option) ?? KEEP_PRIVATE;
  let choice = current;
  const optionOf = (/** @type {Choice | undefined} */ some) =>
    offered.find((each) => each.name === some?.option);
  const picked = () => together(choice, own.choice());

  /** @param {Option} next */
  function pick(next) {
    option = next;
    choice = termsFor(next, known);
    fill(
      terms,
      select(
        "Smallest group",
        next.clients,
        choice.clients,
        people,
        (value) => (choice.clients = value),
      ),
      select(
        next.protocol === "two-server" || next.function ? "Period" : "Shortest period",
        next.windows,
        choice.window,
        durationInWords,
        (value) => (choice.window = value),
      ),
      needsTrustee(next) && trusteeField.element,
    );
    own.offerBeside(next);
    cards[offered.indexOf(next)].append(panel);
    showOutcome();
  }

  function showOutcome() {
    const sendsSingles = stream.devices.at(-1)?.raw_attributes.includes(name);
    const earlier = former.find((each) => each.option === choice.option);
    const notes = [
      option.name !== current.option &&
        JSON.stringify(choice) === JSON.stringify(earlier) &&
        option.windows.length > 0 &&
        "These are the settings that you had before.",
      policy.recipient && describeWithRecipient(choice),
      choice.kind === "public" &&
        !sendsSingles &&
        "Your device sends single readings only once it has been set up again.",
      describeTrust(option, changesTrustees() ? trusted() : policy.trustees, Boolean(own.choice())),
      isOwn(choice) &&
        offered.some(allowsOwnTotals) &&
        "To be in blurred totals as well, pick those, and add your own totals there.",
      changesTrustees() && "These trustees apply to everything from this device.",
    ];
    fill(
      trust,
      provedTerms(option, choice.window, name, "first"),
      provedTerms(optionOf(own.choice()), own.choice()?.window ?? "", name, "also"),
      notes.map((note) => note && detail(named(note))),
    );
    const effect =
      JSON.stringify(picked()) === JSON.stringify(current)
        ? !changesTrustees() && "This is your present choice."
        : describeEffect(current, picked(), backfill.checked);
    const summary = h("strong", {}, `${describeChoice(picked())}.`);
    fill(outcome, notice("plain", h("p", {}, summary, h("br"), effect)));
  }

  const cards = offered.map((each) => {
    const radio = h("input", {
      type: "radio",
      name: "option",
      checked: each === option,
      autofocus: each === option,
      onchange() {
        pick(each);
        // As much of the terms as fits, under the name of the option.
        showInTurn(panel, radio);
      },
    });
    return h(
      "div",
      { class: "option-card" },
      h("label", { class: "option" }, radio, optionText(each, name, offered)),
    );
  });

  let answer;
  async function submit() {
    if (needsTrustee(option) && trusted().length === 0) {
      mark(
        trusteeField,
        "Name at least one. Whoever sent you your sign-in link can tell you who there is.",
      );
      goTo(trusteeField);
      return false;
    }
    const also = own.choice();
    answer = await save("PUT", stream.url + path`/policy/${name}`, {
      option: choice.option,
      clients: option.clients.length > 0 ? choice.clients : undefined,
      window: option.windows.length > 0 ? choice.window : undefined,
      function: approvalOf(option),
      also: also && {
        option: also.option,
        window: also.window,
        function: approvalOf(optionOf(also)),
      },
      trustees: changesTrustees() ? trusted() : undefined,
      backfill: backfill.checked,
    });
    return true;
  }

  terms.addEventListener("change", showOutcome);
  pick(option);
  const saved = ask({
    title: named(title(name)),
    body: [
      h("fieldset", {}, h("legend", { class: "muted" }, "How may this be used?"), cards),
      policy.backfill &&
        h(
          "label",
          { class: "option" },
          backfill,
          "Keep applying my choices to earlier readings too",
        ),
    ],
    outcome,
    confirm: "Save",
    action: submit,
  });
  showInTurn(terms);
  if (await saved)
    report([answer], () => `Saved. ${describeEffect(current, picked(), backfill.checked)}`);
  await owner.refresh();
}

/** @param {...HTMLElement} elements */
const showInTurn = (...elements) =>
  elements.forEach((each) => each.scrollIntoView({ block: "nearest" }));

/** The most private first. @param {string} attribute @param {Option[]} options */
function optionsFor(attribute, options) {
  const order = Object.keys(KINDS);
  const open = options
    .filter((each) => each.kind !== "private")
    .filter((each) => each.attributes.some((limits) => limits.attribute === attribute))
    .sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
  return [KEEP_PRIVATE, ...open];
}

/**
 * The schema's own description never replaces ours.
 * @param {Option} option @param {string} attribute @param {Option[]} offered
 */
function optionText(option, attribute, offered) {
  const { label, meaning } = KINDS[option.kind];
  const hasTwin = offered.some((each) => each !== option && each.kind === option.kind);
  const limits = describeLimits(option.attributes.find((each) => each.attribute === attribute));
  return h(
    "span",
    {},
    h("strong", {}, label, hasTwin && [" (", named(option.name), ")"]),
    h("span", { class: "muted small" }, meaning, " ", limits, " ", named(option.description)),
  );
}
