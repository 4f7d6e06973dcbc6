// The owner's page. To add a section, write a module that exports a Section, and list it here.

import { path } from "../common/api.js";
import { fill, h } from "../common/dom.js";
import { startPage } from "../common/shell.js";
import { budget } from "./budget.js";
import { choices } from "./choices.js";
import { grants } from "./grants.js";
import { leaving } from "./leaving.js";
import { passes } from "./passes.js";
import { queries } from "./queries.js";
import { releases } from "./releases.js";
import { showSection } from "./section.js";
import { suspension } from "./suspension.js";

const SECTIONS = [suspension, choices, grants, passes, queries, releases, budget, leaving];

startPage({
  hint: "Open the sign-in link that you were sent, or enter your access token.",
  refusal: (caller) =>
    caller.owner === undefined
      ? "This page is for owners, and that token is not an owner's."
      : undefined,
  show({ main, caller, signal, end }) {
    const name = caller.owner ?? "";
    /** @type {import("./section.js").Owner} */
    const owner = {
      name,
      url: path`v1/owners/${name}`,
      refresh: () => Promise.all(shown.map((section) => section.refresh())),
      leave: end,
    };
    const shown = SECTIONS.map((section) => showSection(section, owner, signal));
    const lead =
      "Your readings are encrypted before they leave your device. " +
      "They can be used only in the ways that you choose here.";
    const heading = h("header", {}, h("h1", {}, "Your privacy"), h("p", { class: "lead" }, lead));
    fill(
      main,
      h(
        "div",
        { class: "stack sections" },
        heading,
        shown.map((each) => each.element),
      ),
    );
  },
});
