import { path, send } from "../common/api.js";
import { ask } from "../common/dialog.js";
import { fill, h, named } from "../common/dom.js";
import { durationInWords } from "../common/format.js";
import { field, notice, toast } from "../common/widgets.js";
import {
  KINDS,
  PRIVATE,
  describeChoice,
  describeEffect,
  describeLimits,
  describeTrust,
  needsTrustee,
  people,
  title,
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
  const outcome = h("div", { class: "small", "aria-live": "polite" });
  const backfill = h("input", { type: "checkbox", onchange: showOutcome });
  const trustees = h("input", {
    type: "text",
    value: policy.trustees.join(", "),
    oninput: showOutcome,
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

  /** @param {Option} next */
  function pick(next) {
    option = next;
    choice = next.name === current.option ? { ...current } : strictest(next);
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
        next.protocol === "two-server" ? "Period" : "Shortest period",
        next.windows,
        choice.window,
        durationInWords,
        (value) => (choice.window = value),
      ),
      needsTrustee(next) && field("Trustees whom you trust, with commas between", trustees),
    );
    showOutcome();
  }

  function showOutcome() {
    const sendsSingles = stream.devices.at(-1)?.raw_attributes.includes(name);
    const lines = [
      JSON.stringify(choice) === JSON.stringify(current)
        ? !changesTrustees() && "This is your present choice."
        : describeEffect(current, choice, backfill.checked),
      choice.kind === "public" &&
        !sendsSingles &&
        " Your device sends single readings only once it has been set up again.",
      " ",
      describeTrust(option, changesTrustees() ? trusted() : policy.trustees),
      changesTrustees() && " These trustees apply to everything from this device.",
    ];
    const summary = h("strong", {}, `${describeChoice(choice)}.`);
    fill(outcome, notice("plain", h("p", {}, summary, h("br"), lines)));
  }

  /** @param {Option} each */
  const radio = (each) =>
    h(
      "label",
      { class: "option" },
      h("input", {
        type: "radio",
        name: "option",
        checked: each === option,
        autofocus: each === option,
        onchange: () => pick(each),
      }),
      optionText(each, name, offered),
    );

  terms.addEventListener("change", showOutcome);
  pick(option);
  const saved = await ask({
    title: named(title(name)),
    body: [
      h(
        "fieldset",
        {},
        h("legend", { class: "muted" }, "How may this be used?"),
        offered.map(radio),
      ),
      terms,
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
    action: () =>
      send("PUT", stream.url + path`/policy/${name}`, {
        option: choice.option,
        clients: option.clients.length > 0 ? choice.clients : undefined,
        window: option.windows.length > 0 ? choice.window : undefined,
        trustees: changesTrustees() ? trusted() : undefined,
        backfill: backfill.checked,
      }),
  });
  if (saved) toast("Saved. ", describeEffect(current, choice, backfill.checked));
  await owner.refresh();
}

/** The most private first. @param {string} attribute @param {Option[]} options */
function optionsFor(attribute, options) {
  const order = Object.keys(KINDS);
  const open = options
    .filter((each) => each.kind !== "private")
    .filter((each) => each.attributes.some((limits) => limits.attribute === attribute))
    .sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
  return [KEEP_PRIVATE, ...open];
}

/** @param {Option} option @returns {Choice} */
const strictest = ({ name, kind, protocol, clients, windows }) => ({
  option: name,
  kind,
  protocol,
  clients: clients.at(-1) ?? 0,
  window: windows.at(-1) ?? PRIVATE.window,
});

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

/**
 * @template Value
 * @param {string} label @param {Value[]} values @param {Value} selected
 * @param {(value: Value) => string} spell @param {(value: Value) => void} onPick
 */
function select(label, values, selected, spell, onPick) {
  if (values.length === 0) return null;
  const control = h(
    "select",
    { onchange: (event) => onPick(values[event.target.selectedIndex]) },
    values.map((value) => h("option", { selected: value === selected }, spell(value))),
  );
  return field(label, control);
}
