// The section in which an owner adds a device that has a certificate.

import { get } from "../common/api.js";
import { ask } from "../common/dialog.js";
import { fill, h, named } from "../common/dom.js";
import { sentence } from "../common/format.js";
import { hasProvider } from "../common/provider.js";
import { actionButton, saveFile, toast } from "../common/widgets.js";
import { DELAYED, save } from "./changes.js";
import { goTo, input, labelled, mark, select } from "./form.js";
import { detail, item, items } from "./section.js";
import { title } from "./wording.js";

/** @typedef {import("./section.js").Owner} Owner */
/** @typedef {import("../common/types.js").Schema} Schema */
/** @typedef {{id: string, sealed_credentials: string}} Added */

const MAX_FILE_BYTES = 65_536;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/;

/** @type {import("./section.js").Section<boolean>} */
export const devices = {
  id: "devices",
  title: "Your devices",
  load: hasProvider,
  appears: (offered) => offered,
  render: (_, owner) =>
    items(
      item(
        "Add a device",
        detail("You need its certificate, a file from the device or its maker."),
        actionButton("Add", () => add(owner).catch((error) => toast(sentence(error))), {
          "aria-label": "Add a device",
        }),
      ),
    ),
};

/** @param {Owner} owner */
async function add(owner) {
  /** @type {Schema[]} */
  const schemas = await get(`${owner.url}/schemas`);
  if (schemas.length === 0) return toast("The service takes no kind of device yet.");
  const file = input("file");
  const certificate = labelled("Its certificate", file, "The name often ends in .crt or .pem.");
  const factList = h("div", { class: "stack" });
  let schema = schemas[0];
  /** @type {ReturnType<typeof factField>[]} */
  let facts = [];

  /** @param {Schema} chosen */
  function choose(chosen) {
    schema = chosen;
    facts = schema.metadata.map(factField);
    fill(
      factList,
      facts.map((fact) => fact.element),
      facts.length > 0 && detail("The service can always see these answers."),
    );
  }
  choose(schema);

  /** @type {Added | undefined} */
  let added;
  async function submit() {
    const pem = await certificateIn(file.files?.[0]);
    mark(
      certificate,
      pem ? undefined : "Choose a file that has the words BEGIN CERTIFICATE in it.",
    );
    const missing = facts.filter((fact) => !fact.optional && fact.value() === "");
    for (const fact of facts) mark(fact, missing.includes(fact) ? "This is needed." : undefined);
    if (!pem || missing.length > 0) {
      goTo(pem ? missing[0] : certificate);
      return false;
    }
    const answers = facts.map((fact) => [fact.name, fact.value()]).filter(([, value]) => value);
    const answer = await save("POST", `${owner.url}/devices`, {
      schema: schema.name,
      device_certificate: pem,
      metadata: Object.fromEntries(answers),
    });
    if (answer === DELAYED) {
      throw new Error(
        "The service cannot be reached right now. Add the device again later, to get its file.",
      );
    }
    return (added = answer);
  }

  await ask({
    title: "Add a device",
    body: [
      select("What it is", schemas, schema, (each) => each.description || each.name, choose),
      certificate.element,
      factList,
    ],
    confirm: "Add",
    action: submit,
  });
  if (added) await Promise.all([owner.refresh(), handOver(added, owner)]);
}

/**
 * Nothing else leaves the browser, since the file may also hold the device's secret key. Without
 * its zero bytes, PEM in UTF-16 is plain text.
 * @param {File | undefined} file
 */
async function certificateIn(file) {
  const text = (await file?.slice(0, MAX_FILE_BYTES).text()) ?? "";
  return text.replaceAll("\0", "").match(CERTIFICATE)?.[0];
}

/** @param {Schema["metadata"][number]} fact */
function factField({ name, description, symbols, optional }) {
  const control =
    symbols.length === 0
      ? input("text")
      : h(
          "select",
          {},
          ["", ...symbols].map((value) => h("option", { value }, value)),
        );
  const label = title(name) + (optional ? " (optional)" : "");
  const value = () => (symbols.length === 0 ? control.value.trim() : control.value);
  return { ...labelled(label, control, description), name, optional, value };
}

/** @param {Added} device @param {Owner} owner */
const handOver = ({ id, sealed_credentials }, owner) =>
  ask({
    title: [named(id), " is added"],
    body: [
      h("p", {}, "Give the device its file, as its manual says. Only this device can open it."),
      h("p", {}, "It also needs its owner's name:", h("br"), h("code", {}, named(owner.name))),
      detail(
        "Its readings stay private until you choose what to share. If you lose the file, add the device again.",
      ),
    ],
    confirm: "Download its file",
    decline: "Later",
    action: async () => saveFile(`${id}.credentials`, new Blob([`${sealed_credentials}\n`])),
  });
