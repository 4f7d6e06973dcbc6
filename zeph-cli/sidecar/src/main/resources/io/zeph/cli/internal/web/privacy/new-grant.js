// The form in which an owner shares part of their history.

import { get, hasCode, send } from "../common/api.js";
import { ask } from "../common/dialog.js";
import { fill, h, named } from "../common/dom.js";
import { sentence } from "../common/format.js";
import { field, toast } from "../common/widgets.js";
import { detail, forEachStream } from "./section.js";
import { title } from "./wording.js";

/** From the least revealing to the most. */
const DETAILS = [
  { label: "Daily totals", terms: { resolution: "1d" } },
  { label: "Hourly totals", terms: { resolution: "1h" } },
  { label: "Totals of each minute", terms: { resolution: "1m" } },
  { label: "The finest totals there are", terms: {} },
  { label: "Single readings too", terms: { raw: true } },
];

/** @param {string} type @param {Record<string, string | boolean>} [attributes] */
const input = (type, attributes) =>
  /** @type {HTMLInputElement} */ (h("input", { type, autocomplete: "off", ...attributes }));

/** @param {import("./section.js").Owner} owner */
export async function newGrant(owner) {
  let devices;
  try {
    devices = await forEachStream(owner, async (stream) => {
      /** @type {import("../common/types.js").Schema} */
      const schema = await get(`${stream.url}/schema`);
      return { id: stream.id, attributes: schema.attributes.map((each) => each.name) };
    });
  } catch (error) {
    return toast(sentence(error));
  }
  const view = input("text", { required: true, maxlength: "64", autofocus: true });
  const grantee = input("text", { required: true, placeholder: "zeph-reader-v1:…" });
  const from = input("date", { required: true });
  const until = input("date");
  const streams = choose(
    "Devices",
    devices.map((each) => each.id),
    (id) => id,
    devices.length === 1,
  );
  const names = [...new Set(devices.flatMap((each) => each.attributes))];
  const attributes = choose("What they can read", names, title, false);
  const level = /** @type {HTMLSelectElement} */ (
    h(
      "select",
      {},
      DETAILS.map((each) => h("option", {}, each.label)),
    )
  );
  const anyway = input("checkbox");
  const consent = h("div");
  // A warning is about one set of terms, so any change takes the consent back.
  const forgetConsent = () => {
    anyway.checked = false;
    fill(consent);
  };
  const terms = h(
    "div",
    { class: "stack", oninput: forgetConsent },
    field("A name for this, which they see too", view),
    field("Their public key", grantee),
    streams.element,
    attributes.element,
    h(
      "div",
      { class: "terms" },
      field("First day", from),
      field("Last day, if any", until),
      field("Detail", level),
    ),
    detail(
      "They also see your name, each device's details and the kinds of readings that it takes. " +
        "Days run from midnight to midnight in UTC. What you have shared cannot be taken back.",
    ),
  );

  const request = () => ({
    view: view.value.trim(),
    grantee: grantee.value,
    streams: streams.picked(),
    attributes: attributes.picked(),
    from: from.value,
    until: until.value ? dayAfter(until.value) : undefined,
    ...DETAILS[level.selectedIndex].terms,
    accept_warnings: anyway.checked,
  });

  /** @param {unknown} error */
  function offerConsent(error) {
    if (hasCode(error, "policy_refused"))
      fill(
        consent,
        h("label", { class: "option" }, anyway, h("strong", {}, "Accept the warnings")),
      );
    throw error;
  }

  const done = await ask({
    title: "Share your history",
    body: terms,
    outcome: consent,
    confirm: "Share",
    action: () => send("POST", `${owner.url}/grants`, request()).catch(offerConsent),
  });
  if (done) toast("Shared. They can read it now.");
  await owner.refresh();
}

/** @param {string} day */
function dayAfter(day) {
  const date = new Date(day);
  date.setUTCDate(date.getUTCDate() + 1);
  return date.toJSON() ?? day;
}

/** @param {string} legend @param {string[]} values @param {(value: string) => string} spell @param {boolean} checked */
function choose(legend, values, spell, checked) {
  const boxes = values.map(() => input("checkbox", { checked }));
  const options = values.map((value, i) =>
    h("label", { class: "option" }, boxes[i], h("strong", {}, named(spell(value)))),
  );
  return {
    element: h("fieldset", { class: "terms" }, h("legend", { class: "muted" }, legend), options),
    picked: () => values.filter((_, i) => boxes[i].checked),
  };
}
