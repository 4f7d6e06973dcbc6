// The form in which an owner shares part of their history.

import { get, send } from "../common/api.js";
import { ask } from "../common/dialog.js";
import { fill, h } from "../common/dom.js";
import { toast } from "../common/widgets.js";
import { goTo, input, labelled, mark, tickList } from "./form.js";
import { describeProblem, detailsFor, mistakesIn, requestFor } from "./grant-request.js";
import { review } from "./grant-review.js";
import { forEachStream } from "./section.js";
import { title } from "./wording.js";

/** @typedef {import("./grant-request.js").Source} Source */
/** @typedef {import("./grant-request.js").FieldName} FieldName */

/** Goes back and forth between the form and its review. @param {import("./section.js").Owner} owner */
export async function newGrant(owner) {
  const sources = await forEachStream(owner, async ({ id, url, devices }) => ({
    id,
    schema: await get(`${url}/schema`),
    sendsSingles: devices.some((device) => device.raw_attributes.length > 0),
  }));
  if (sources.length === 0) return toast("You have no device yet, so there is nothing to share.");
  const form = shareForm(sources);
  let request = {};
  /** @type {any} */
  let preview;

  async function check() {
    const entries = form.entries();
    if (!form.show(mistakesIn(entries))) return false;
    request = requestFor(entries);
    preview = await send("POST", `${owner.url}/grants`, { ...request, dry_run: true });
    if (!preview.problem) return true;
    const [field, text] = describeProblem(preview.problem);
    if (!field) throw new Error(text);
    return form.show(new Map([[field, text]]));
  }

  const question = {
    title: "Share your history",
    body: form.element,
    confirm: "Continue",
    action: check,
  };
  while (!owner.signal.aborted && (await ask(question))) {
    if (await review(request, preview, owner)) break;
  }
  await owner.refresh();
}

/** @param {Source[]} all */
function shareForm(all) {
  const view = input("text", { autofocus: true });
  const grantee = input("text", { spellcheck: "false", autocapitalize: "none" });
  const [first, last] = [input("date"), input("date")];
  const level = h("select");
  const streams = tickList("Which devices?", (/** @type {Source} */ source) => source.id);
  const attributes = tickList("What may they read?", title);
  /** @type {Record<FieldName, import("./form.js").Field>} */
  const fields = {
    view: labelled("Who or what is it for?", view, "They will see this name too."),
    grantee: labelled("Their public key", grantee, "Paste the long code that they sent you."),
    streams,
    attributes,
    detail: labelled("How much detail?", level),
    first: labelled("First day", first),
    last: labelled("Last day", last, "Leave it empty to keep sharing."),
  };
  const sources = () => (streams.picked().length > 0 ? streams.picked() : all);

  function offerWhatTheDevicesHave() {
    const names = sources().flatMap(({ schema }) => schema.attributes.map((each) => each.name));
    attributes.offer([...new Set(names)]);
    const chosen = level.value;
    fill(
      level,
      detailsFor(sources()).map(({ label }) => h("option", { selected: label === chosen }, label)),
    );
  }

  streams.offer(all, all.length === 1 ? all : []);
  streams.element.hidden = all.length === 1;
  streams.element.addEventListener("change", offerWhatTheDevicesHave);
  offerWhatTheDevicesHave();
  for (const field of Object.values(fields)) {
    field.element.addEventListener("input", () => mark(field));
  }

  return {
    element: h(
      "div",
      { class: "stack" },
      Object.values(fields).map((field) => field.element),
    ),
    entries: () => ({
      view: view.value,
      grantee: grantee.value,
      sources: streams.picked(),
      attributes: attributes.picked(),
      first: first.value,
      // A half-filled date has no value, and must not pass for "no end".
      last: last.validity.badInput ? null : last.value,
      detail: detailsFor(sources())[level.selectedIndex],
    }),
    /** Returns whether there are none. @param {Map<FieldName, string>} mistakes */
    show(mistakes) {
      for (const [name, field] of Object.entries(fields)) {
        mark(field, mistakes.get(/** @type {FieldName} */ (name)));
      }
      const [wrong] = mistakes.keys();
      if (wrong) goTo(fields[wrong]);
      return !wrong;
    },
  };
}
