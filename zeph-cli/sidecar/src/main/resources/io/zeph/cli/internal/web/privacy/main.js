// The owner's page. To add a section, write a module that exports a Section, and list it here.

import { get, path } from "../common/api.js";
import { fill, h } from "../common/dom.js";
import { startPage } from "../common/shell.js";
import { alerts } from "./alerts.js";
import { audit } from "./audit.js";
import { budget } from "./budget.js";
import { choices } from "./choices.js";
import { devices } from "./devices.js";
import { grants } from "./grants.js";
import { leaving } from "./leaving.js";
import { passes } from "./passes.js";
import { queries } from "./queries.js";
import { releases } from "./releases.js";
import { detail, showSection } from "./section.js";
import { isNew, signUpCard } from "./sign-up.js";
import { suspension } from "./suspension.js";
import { zoneName } from "./times.js";

const SECTIONS = [
  alerts,
  suspension,
  choices,
  devices,
  grants,
  passes,
  queries,
  releases,
  budget,
  audit,
  leaving,
];

/** Most sections start from the streams, so those that load together share one answer. */
const SHARED_MILLIS = 1000;

startPage({
  hint: "Open the sign-in link that you were sent, or enter your access token.",
  refusal: (caller) =>
    caller.owner === undefined
      ? "This page is for people with a device, and that token is for something else."
      : undefined,
  async show({ main, caller, signal, problem, end }) {
    const name = caller.owner ?? "";
    const url = path`v1/owners/${name}`;
    if (caller.display_name !== undefined) {
      const newcomer = await isNew(url);
      if (signal.aborted) return;
      if (newcomer) return fill(main, signUpCard(url, caller.display_name, problem));
    }
    /** @type {Promise<import("./section.js").Stream[]> | undefined} */
    let recent;
    async function loadStreams() {
      setTimeout(() => (recent = undefined), SHARED_MILLIS);
      /** @type {import("./section.js").Stream[]} */
      const streams = await get(`${url}/streams`);
      return streams.map((stream) => ({ ...stream, url: url + path`/streams/${stream.id}` }));
    }
    /** @type {import("./section.js").Owner} */
    const owner = {
      name,
      url,
      signal,
      streams: () => (recent ??= loadStreams()),
      refresh() {
        recent = undefined;
        return Promise.all(shown.map((section) => section.refresh()));
      },
      leave: end,
    };
    const shown = SECTIONS.map((section) => showSection(section, owner));
    const lead =
      "Your device locks its readings before it sends them to the service that stores them. " +
      "Here you choose what may be unlocked, and for whom.";
    const heading = h(
      "header",
      {},
      h("h1", {}, "Your privacy"),
      h("p", { class: "lead" }, lead),
      detail(`All times are on your own clock (${zoneName()}).`),
    );
    fill(
      main,
      h(
        "div",
        { class: "stack sections" },
        heading,
        problem,
        shown.map((each) => each.element),
      ),
    );
  },
});
