// The console. The address's fragment picks a view, so links and the back button work.

import { get, nameIn } from "../common/api.js";
import { fill, h } from "../common/dom.js";
import { startPage } from "../common/shell.js";
import { editorView } from "./editor.js";
import { overviewView } from "./overview.js";
import { readiness } from "./parts.js";
import { queryView } from "./query.js";
import { schemasView } from "./schemas.js";

/** @typedef {import("./types.js").Context} Context */

const STATUS_MILLIS = 3000;

const nav = /** @type {HTMLElement} */ (document.querySelector("nav"));

startPage({
  hint: "Open a link from “zeph token link”, or enter a token that has the role read.",
  refusal: ({ roles, display_name }) =>
    roles.includes("read")
      ? undefined
      : `The console needs ${display_name ? "an account" : "a token"} with the role read.`,
  show({ main, caller, signal }) {
    let view = new AbortController();
    const obstacle = h("div", { role: "status" });
    watchReadiness(obstacle, signal);

    function navigate() {
      view.abort();
      view = new AbortController();
      const [tab, ...names] = address();
      const context = { signal: view.signal, mayLaunch: caller.roles.includes("launch") };
      fill(main, h("div", { class: "stack" }, obstacle, viewOf(tab, names, context)));
      document.title = `${main.querySelector("h1")?.textContent} · Zeph console`;
      for (const link of nav.querySelectorAll("a")) {
        link.ariaCurrent = link.hash === `#/${tab}` ? "page" : null;
      }
    }

    const moveFocus = () => {
      scrollTo(0, 0);
      main.focus({ preventScroll: true });
    };
    addEventListener("hashchange", navigate, { signal });
    addEventListener("hashchange", moveFocus, { signal });
    signal.addEventListener("abort", () => {
      view.abort();
      nav.hidden = true;
      document.title = "Sign in · Zeph console";
    });
    nav.hidden = false;
    navigate();
  },
});

/**
 * Says on every view when the server cannot work, such as without Kafka. The views' own calls then
 * wait a long time before they fail.
 * @param {HTMLElement} banner @param {AbortSignal} signal
 */
async function watchReadiness(banner, signal) {
  let shown;
  while (!signal.aborted) {
    // Each view reports a server that does not answer at all.
    const status = document.hidden ? {} : await get("v1/status").catch(() => ({}));
    if (shown !== status.obstacle) fill(banner, readiness(status));
    shown = status.obstacle;
    await new Promise((resolve) => setTimeout(resolve, STATUS_MILLIS));
  }
}

/** @param {string} tab @param {string[]} names @param {Context} context */
function viewOf(tab, names, context) {
  if (tab === "new") return editorView(names[0], names[1], context);
  if (tab === "schemas") return schemasView(context);
  return names[0] ? queryView(names[0], names[1], context) : overviewView(context);
}

function address() {
  try {
    if (location.hash.startsWith("#/")) return location.hash.slice(2).split("/").map(nameIn);
  } catch {
    // A damaged address leads to the overview.
  }
  return ["queries"];
}
