// The section in which an owner withdraws from everything, or has their data erased.

import { get } from "../common/api.js";
import { ask } from "../common/dialog.js";
import { h, named } from "../common/dom.js";
import { sentence } from "../common/format.js";
import { DELAYED, report, save } from "./changes.js";
import { goTo, input, labelled, mark } from "./form.js";
import { endAllGrants } from "./grants.js";
import { loadReported } from "./reports.js";
import { bullets, detail, forEachStream, item, items } from "./section.js";
import { STILL_WAITING } from "./wording.js";

/** @typedef {import("./section.js").Owner} Owner */

const STILL_REPORTING =
  "One exception: what a device reports straight to the service and a trustee can still be opened by them, for up to seven days. The service is told to stop. Set the device up again, or turn it off, to end its reports.";

/** @type {import("./section.js").Section<string[]>} */
export const leaving = {
  id: "leaving",
  title: "Leaving",
  intro: "You can stop at any time, and need no reason.",
  load: loadCaveats,
  render: (caveats, owner) =>
    items(
      item(
        "Withdraw from everything",
        detail(
          "Makes everything private and ends all sharing of your history. You can share again later.",
        ),
        h("button", { onclick: () => withdraw(owner, caveats) }, "Withdraw"),
      ),
      item(
        "Erase your data",
        detail("Closes your account for good, and has your stored readings deleted."),
        h("button", { class: "danger", onclick: () => erase(owner, caveats) }, "Erase"),
      ),
    ),
};

/** What leaving does not stop for certain. @param {Owner} owner */
async function loadCaveats(owner) {
  /** @type {import("./choices.js").Policy[]} */
  const policies = await forEachStream(owner, (stream) => get(`${stream.url}/policy`));
  const withTrustees = policies
    .flatMap((policy) => [...policy.choices, ...policy.earlier_choices])
    .some((choice) => choice.protocol === "trustees");
  const reports = (await loadReported(owner)).length > 0;
  return [...(reports ? [STILL_REPORTING] : []), ...(withTrustees ? [STILL_WAITING] : [])];
}

/** @param {Owner} owner @param {string[]} caveats */
async function withdraw(owner, caveats) {
  /** @type {unknown[][]} */
  let answers = [];
  const done = await ask({
    title: "Withdraw from everything?",
    body: bullets(
      "Everything becomes private at once, on all your devices.",
      "All sharing of your history ends. What had already opened for those people cannot be taken back.",
      "Results that were already released stay released.",
      "Your devices keep sending locked readings, which only you can unlock.",
      "If you share again, any limits on who may get results, and until when, still apply.",
      ...caveats,
    ),
    confirm: "Withdraw now",
    danger: true,
    action: async () =>
      (answers = await Promise.all([
        forEachStream(owner, (stream) => save("DELETE", `${stream.url}/policy`)),
        endAllGrants(owner),
      ])),
  });
  const rest = caveats.includes(STILL_REPORTING)
    ? "Now set your device up again, or turn it off."
    : "Everything is private now.";
  if (done) report(answers.flat(), () => `You have withdrawn. ${rest}`);
  await owner.refresh();
}

/** @param {Owner} owner @param {string[]} caveats */
async function erase(owner, caveats) {
  const word = input("text", { autocapitalize: "none" });
  const confirmation = labelled("Type “erase” to confirm", word);
  async function eraseIfConfirmed() {
    if (word.value.trim().toLowerCase() !== "erase") {
      mark(confirmation, "Type the word erase here, so that this cannot happen by accident.");
      goTo(confirmation);
      return false;
    }
    const answer = await save("DELETE", owner.url).catch((error) => {
      // An erasure ends the session too, so a second try cannot tell that the first one worked.
      throw new Error(`${sentence(error)} If this page signs you out, your data was erased.`);
    });
    return owner.leave(farewell(answer === DELAYED));
  }
  await ask({
    title: ["Erase all data of ", named(owner.name), "?"],
    body: [
      bullets(
        "The keys that unlock your readings are destroyed, with your choices and your sign-in. This cannot be undone.",
        "The service is told to delete your stored readings, and all sharing of your history ends.",
        "Results that were already released stay released, and people you shared with may have kept a copy.",
        "Your devices can still unlock your readings until you reset them, and so may old backups.",
        ...caveats,
      ),
      confirmation.element,
    ],
    confirm: "Erase for good",
    danger: true,
    action: eraseIfConfirmed,
  });
}

/** @param {boolean} delayed */
const farewell = (delayed) =>
  h(
    "div",
    { class: "card stack narrow" },
    h("h1", {}, "Your data is erased"),
    h(
      "p",
      { class: "muted" },
      "Your keys are destroyed, and you are signed out. Reset your devices too, since they keep a copy.",
    ),
    delayed &&
      h(
        "p",
        { class: "muted" },
        "The service cannot be reached right now. It will be told to delete your readings as soon as it is back.",
      ),
  );
