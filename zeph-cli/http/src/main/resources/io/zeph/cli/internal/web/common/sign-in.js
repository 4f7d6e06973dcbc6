import { hasCode, signIn } from "./api.js";
import { fill, h } from "./dom.js";
import { sentence } from "./format.js";
import { field, notice, whileBusy } from "./widgets.js";

/**
 * @param {string} hint how to get in
 * @param {import("./dom.js").Content} message why the visitor is here, if there is a reason
 * @param {() => Promise<void>} onSignedIn
 */
export function signInForm(hint, message, onSignedIn) {
  const problem = h("div", {}, message);
  // It has no name, so that no submission of the form could carry it.
  const token = h("input", { type: "password", required: true, autocomplete: "off" });
  const submit = h("button", { class: "primary" }, "Sign in");

  async function attempt() {
    try {
      await signIn(token.value.trim());
      await onSignedIn();
    } catch (error) {
      const unknown = hasCode(error, "unauthenticated");
      fill(problem, notice("bad", unknown ? "That token is not valid here." : sentence(error)));
      token.select();
    }
  }

  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    whileBusy(submit, attempt);
  }

  return h(
    "form",
    { class: "card stack narrow", onsubmit },
    h("h1", {}, "Sign in"),
    h("p", { class: "muted" }, hint),
    problem,
    field("Access token", token),
    submit,
  );
}
