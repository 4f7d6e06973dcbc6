// The last step of sharing: the controller's account of what a request would open.

import { ask } from "../common/dialog.js";
import { h, named } from "../common/dom.js";
import { notice } from "../common/widgets.js";
import { report, save } from "./changes.js";
import { goTo, input, mark } from "./form.js";
import {
  describeAccess,
  describeCaveats,
  describeExposure,
  describeTerms,
  keyEnding,
} from "./grant-wording.js";
import { bullets, detail } from "./section.js";

/** @typedef {import("./grant-wording.js").Grant} Grant */
/** @typedef {{grants: Grant[], exposures: import("./grant-wording.js").Exposure[]}} Preview */

/** The same words describe a grant before it is made, and in the list. @param {Grant} grant */
export const grantText = (grant) => [
  h("p", {}, named(describeTerms(grant))),
  h("p", { class: "access" }, named(describeAccess(grant))),
  detail("Device: ", named(grant.stream), ". ", named(describeCaveats(grant).join(" "))),
];

/**
 * Returns whether the grant was made.
 * @param {object} request @param {Preview} preview @param {import("./section.js").Owner} owner
 */
export async function review(request, { grants, exposures }, owner) {
  const { view, grantee } = grants[0];
  const anyway = input("checkbox", { "aria-describedby": "consent-mistake" });
  const mistake = h("p", { id: "consent-mistake", class: "mistake small" });
  const element = h(
    "div",
    { class: "stack" },
    exposures.map((each) => notice("warn", h("p", {}, named(describeExposure(each))))),
    h(
      "div",
      { class: "entry" },
      mistake,
      h("label", { class: "option" }, anyway, h("strong", {}, "Share it anyway")),
    ),
  );
  const consent = { element, control: anyway, mistake };
  /** @type {any} */
  let made;

  async function share() {
    if (exposures.length > 0 && !anyway.checked) {
      mark(consent, "Tick this box to go on, or go back and choose other days.");
      goTo(consent);
      return false;
    }
    made = await save("POST", `${owner.url}/grants`, {
      ...request,
      accept_warnings: anyway.checked,
    });
    return true;
  }

  const done = await ask({
    title: ["Share “", named(view), "”?"],
    body: [
      h("p", { class: "muted" }, "This is how it will be once you share:"),
      ...grants.map((grant) => h("div", { class: "summary" }, grantText(grant))),
      exposures.length > 0 && element,
      h(
        "div",
        { class: "small" },
        bullets(
          `${keyEnding(grantee)} Ask them whether that is right.`,
          "A total also shows its average, and can show how the readings were spread.",
          "They also see your account's name, the device's details and what it measures.",
          "They find only what your device has sent and you have not deleted.",
          "You can end this later, but cannot take back what has opened by then.",
        ),
      ),
    ],
    confirm: "Share",
    decline: "Back",
    action: share,
  });
  if (done)
    report([made], () => `Shared. ${grants.length === 1 ? describeAccess(made.grants[0]) : ""}`);
  return done;
}
