import { hasCode, signIn } from "./api.js";
import { fill, h } from "./dom.js";
import { sentence } from "./format.js";
import { signInAtProvider } from "./provider.js";
import { actionButton, field, notice, whileBusy } from "./widgets.js";

/**
 * @param {string} hint how to get in
 * @param {import("./dom.js").Content} message why the visitor is here, if there is a reason
 * @param {() => Promise<void>} onSignedIn
 * @param {boolean} provider whether there is one, which then is the usual way in
 */
export function signInForm(hint, message, onSignedIn, provider) {
  const problem = h("div", {}, message);
  // It has no name, so that no submission of the form could carry it.
  const token = h("input", { type: "password", required: true, autocomplete: "off" });
  const submit = h(
    "button",
    { class: !provider && "primary" },
    provider ? "Use the token" : "Sign in",
  );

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

  const explanation = h("p", { class: "muted" }, hint);
  const entry = [field("Access token", token), submit];
  const toProvider = () =>
    signInAtProvider().catch((error) => fill(problem, notice("bad", sentence(error))));
  return h(
    "form",
    { class: "card stack narrow", onsubmit },
    h("h1", {}, "Sign in"),
    provider
      ? [
          problem,
          actionButton("Sign in with your account", toProvider, {
            type: "button",
            class: "primary",
          }),
          h(
            "details",
            {},
            h("summary", {}, "Other ways to sign in"),
            h("div", { class: "stack" }, explanation, entry),
          ),
        ]
      : [explanation, problem, ...entry],
  );
}
