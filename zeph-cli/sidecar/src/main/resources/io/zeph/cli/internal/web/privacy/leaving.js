// The section in which an owner withdraws from everything, or has their data erased.

import { send } from "../common/api.js";
import { ask } from "../common/dialog.js";
import { h, named } from "../common/dom.js";
import { field, toast } from "../common/widgets.js";
import { endAllGrants } from "./grants.js";
import { loadReported } from "./reports.js";
import { detail, forEachStream, item, items } from "./section.js";

/** @typedef {import("./section.js").Owner} Owner */

const STILL_REPORTING =
  "One exception: what a device reports to two servers can still be opened by them. The service is told to stop. Set the device up again, or turn it off, to end its reports.";

/** @type {import("./section.js").Section<boolean>} */
export const leaving = {
  id: "leaving",
  title: "Leaving",
  intro: "You can stop at any time, and need no reason.",
  load: async (owner) => (await loadReported(owner)).length > 0,
  render: (reports, owner) =>
    items(
      item(
        "Withdraw from everything",
        detail(
          "Makes everything private and ends all sharing of your history. You can share again later.",
        ),
        h(
          "button",
          { onclick: () => withdraw(owner, reports ? [STILL_REPORTING] : []) },
          "Withdraw",
        ),
      ),
      item(
        "Erase your data",
        detail("Destroys your keys, so that your stored readings stay locked for good."),
        h(
          "button",
          { class: "danger", onclick: () => erase(owner, reports ? [STILL_REPORTING] : []) },
          "Erase",
        ),
      ),
    ),
};

/** @param {...string} points */
const bullets = (...points) =>
  h(
    "ul",
    {},
    points.map((point) => h("li", {}, point)),
  );

/** @param {Owner} owner @param {string[]} caveats */
async function withdraw(owner, caveats) {
  const done = await ask({
    title: "Withdraw from everything?",
    body: bullets(
      "Everything becomes private at once, on all your devices.",
      "All sharing of your history ends. What those people have read, and their keys, stay with them.",
      "Results that were already released stay released.",
      "Your devices keep sending encrypted readings, which only you can read.",
      ...caveats,
    ),
    confirm: "Withdraw now",
    danger: true,
    action: () =>
      Promise.all([
        forEachStream(owner, (stream) => send("DELETE", `${stream.url}/policy`)),
        endAllGrants(owner),
      ]),
  });
  if (done) toast("You have withdrawn. Everything is private now.");
  await owner.refresh();
}

/** @param {Owner} owner @param {string[]} caveats */
async function erase(owner, caveats) {
  const word = { type: "text", required: true, pattern: " *[Ee][Rr][Aa][Ss][Ee] *" };
  await ask({
    title: ["Erase all data of ", named(owner.name), "?"],
    body: [
      bullets(
        "Your keys, your choices and your sign-in are destroyed. This cannot be undone.",
        "The service is told to delete your encrypted readings, and all sharing of your history ends.",
        "Results that were already released stay released.",
        "Your devices still hold copies of your keys, and old backups may too.",
        ...caveats,
      ),
      field(
        "Type “erase” to confirm",
        h("input", { ...word, title: "erase", autocomplete: "off" }),
      ),
    ],
    confirm: "Erase for good",
    danger: true,
    action: () => send("DELETE", owner.url).then(() => owner.leave(farewell())),
  });
}

const farewell = () =>
  h(
    "div",
    { class: "card stack narrow" },
    h("h1", {}, "Your data is erased"),
    h(
      "p",
      { class: "muted" },
      "Your keys are destroyed, and you are signed out. Reset your devices too, since they keep a copy.",
    ),
  );
