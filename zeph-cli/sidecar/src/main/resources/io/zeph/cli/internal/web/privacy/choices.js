// The section in which an owner sees and changes what each attribute may be used for.

import { get } from "../common/api.js";
import { h, named } from "../common/dom.js";
import { list } from "../common/format.js";
import { badge, emptyState, notice } from "../common/widgets.js";
import { changeChoice } from "./change-choice.js";
import { provedTerms } from "./proved.js";
import { detail, forEachStream, item, items } from "./section.js";
import {
  KINDS,
  OWN_NOT_BLURRED,
  PRIVATE,
  describeChoice,
  describeLimits,
  describeRejection,
  describeReporting,
  describeTrust,
  describeValidity,
  describeWithRecipient,
  partsOf,
  shortKey,
  title,
  together,
} from "./wording.js";

/**
 * @typedef {object} Policy
 * @property {boolean} backfill
 * @property {string} [service]
 * @property {string[]} trustees
 * @property {string} [recipient]
 * @property {string} [valid_from]
 * @property {string} [valid_until]
 * @property {(import("./wording.js").Choice & {attribute: string})[]} choices
 * @property {Policy["choices"]} earlier_choices
 */

/**
 * @typedef {object} Device
 * @property {import("./section.js").Stream} stream
 * @property {import("../common/types.js").Schema} schema
 * @property {Policy} policy
 */

/** @type {import("./section.js").Section<Device[]>} */
export const choices = {
  id: "choices",
  title: "What you share",
  intro:
    "Choose, for each thing that your device measures, how the service may use it in its results.",
  load: (owner) =>
    forEachStream(owner, async (stream) => {
      const [schema, policy] = await Promise.all([
        get(`${stream.url}/schema`),
        get(`${stream.url}/policy`),
      ]);
      return { stream, schema, policy };
    }),
  render: (devices, owner) =>
    devices.length === 0
      ? emptyState("No device yet", "Once a device is set up for you, it appears here.")
      : devices.map((device) =>
          items(
            caption(device),
            device.schema.attributes.map((each) => row(device, each, owner)),
          ),
        ),
};

/** @param {Device} device */
function caption({ stream, schema, policy }) {
  const facts = Object.entries(stream.metadata).map(([name, value]) => `${name} (${value})`);
  const visible = list([
    "its name",
    "when it sends",
    "your choices",
    ...facts.map((f) => `its ${f}`),
  ]);
  const outdated = describeReporting(
    stream.devices.at(-1)?.reporting,
    stream.needs_new_credentials,
  );
  const validity = describeValidity(policy, Date.now());
  const expired = Date.parse(policy.valid_until ?? "") <= Date.now();
  const element = item(
    [named(schema.description || schema.name), " · ", named(stream.id)],
    [
      detail("The service can always see ", named(visible), "."),
      policy.service && detail("Only ", named(policy.service), " may use it."),
      policy.recipient &&
        detail(
          `Results are locked for one recipient, who holds the key ${shortKey(policy.recipient)}. The service alone cannot read them.`,
        ),
      validity && (expired ? notice("warn", h("p", {}, validity)) : detail(validity)),
      policy.backfill && detail("Your choices also cover readings from before you made them."),
      outdated && notice("warn", h("p", {}, named(outdated))),
      ...stream.rejections.map((each) => notice("warn", h("p", {}, describeRejection(each)))),
    ],
  );
  element.classList.add("caption");
  return element;
}

/**
 * @param {Device} device
 * @param {import("../common/types.js").Attribute} attribute
 * @param {import("./section.js").Owner} owner
 */
function row(device, attribute, owner) {
  const { name, description } = attribute;
  const [first, also] = device.policy.choices.filter((each) => each.attribute === name);
  const choice = together(first ?? PRIVATE, also);
  const parts = partsOf(choice);
  const options = parts.map((part) =>
    device.schema.options.find((each) => each.name === part.option),
  );
  const limits = options.map((option, i) => {
    const words = describeLimits(option?.attributes.find((each) => each.attribute === name));
    return words && detail(also && `${KINDS[parts[i].kind].label}: `, words);
  });
  const trust = describeTrust(options[0], device.policy.trustees, Boolean(also));
  const recipient = device.policy.recipient && describeWithRecipient(choice);
  const unsent =
    choice.kind === "public" && !device.stream.devices.at(-1)?.raw_attributes.includes(name);
  const badges = parts.map(({ kind }) => badge(KINDS[kind].tone, KINDS[kind].label));
  const change = {
    "data-key": JSON.stringify([device.stream.id, name]),
    "aria-label": `Change ${title(name)}`,
    onclick: () => changeChoice(device, attribute, choice, owner),
  };
  return item(
    named(title(name)),
    [
      description && detail(named(description)),
      h("p", { class: "choice" }, badges, h("span", {}, describeChoice(choice))),
      also?.kind === "stream-aggregate" && detail(OWN_NOT_BLURRED),
      ...limits,
      ...options.map((option, i) =>
        provedTerms(option, parts[i].window, name, JSON.stringify([device.stream.id, name])),
      ),
      recipient && detail(recipient),
      unsent && detail("Your device sends only totals of this, until it is set up again."),
      trust && detail(named(trust)),
    ],
    h("button", change, "Change"),
  );
}
