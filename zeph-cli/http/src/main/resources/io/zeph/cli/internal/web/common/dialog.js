import { asChange, sessionEvents } from "./api.js";
import { fill, h } from "./dom.js";
import { sentence } from "./format.js";
import { clearToast, notice, whileBusy } from "./widgets.js";

/**
 * Asks before an action, in a modal form that stays open if the action fails.
 * @param {object} question
 * @param {import("./dom.js").Content} question.title
 * @param {import("./dom.js").Content} question.body
 * @param {HTMLElement} [question.outcome] stays in sight, beside the buttons
 * @param {string} question.confirm the button's label
 * @param {string} [question.decline] the other button's
 * @param {boolean} [question.danger]
 * @param {() => Promise<unknown>} question.action
 *   resolves to false to keep the form open, having said why beside a field
 * @returns {Promise<boolean>} whether the action was done
 */
export function ask({ title, body, outcome, confirm, decline = "Cancel", danger = false, action }) {
  const problem = h("div");
  const submit = h("button", { class: danger ? "danger solid" : "primary" }, confirm);
  const cancel = h("button", { type: "button", onclick: dismiss }, decline);
  const form = h(
    "form",
    { class: "stack", novalidate: true, onsubmit: onSubmit },
    h("h2", { id: "dialog-title" }, title),
    body,
    h(
      "div",
      { class: "stack foot" },
      outcome,
      problem,
      h("div", { class: "actions" }, cancel, submit),
    ),
  );
  const dialog = h("dialog", { "aria-labelledby": "dialog-title", oncancel: dismiss }, form);
  const close = () => dialog.close();

  /**
   * An action under way cannot be cancelled, so the dialog must not suggest it.
   * @param {Event} event
   */
  function dismiss(event) {
    event.preventDefault();
    if (!submit.hasAttribute("aria-busy")) close();
  }

  /** @param {Event} event */
  function onSubmit(event) {
    event.preventDefault();
    whileBusy(submit, () =>
      asChange(action).then(
        (result) => (result === false ? fill(problem) : dialog.close("done")),
        (error) => fill(problem, notice("bad", sentence(error))),
      ),
    );
  }

  clearToast();
  document.body.append(dialog);
  dialog.showModal();
  sessionEvents.addEventListener("ended", close);
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      sessionEvents.removeEventListener("ended", close);
      dialog.remove();
      resolve(dialog.returnValue === "done");
    });
  });
}
