// Small pieces that both pages are made of.

import { fill, h } from "./dom.js";

/** @typedef {import("./dom.js").Content} Content */
/** @typedef {"good" | "info" | "warn" | "bad" | "plain"} Tone */

const TOAST_MILLIS = 8000;
let toastTimer = 0;

/** @param {Tone} tone @param {string} text */
export const badge = (tone, text) => h("span", { class: `badge ${tone}` }, text);

/** @param {Tone} tone @param {...Content} content */
export const notice = (tone, ...content) =>
  h("div", { class: `notice ${tone}`, role: tone === "bad" && "alert" }, ...content);

/** @param {string} title @param {string} text @param {Content} [action] */
export const emptyState = (title, text, action) =>
  h("div", { class: "empty" }, h("strong", {}, title), h("p", {}, text), action);

export const loadingState = () =>
  h("div", { class: "loading", role: "status" }, h("span", { class: "unseen" }, "Loading"), [
    h("i"),
    h("i"),
    h("i"),
  ]);

/** @param {string} label @param {number} share from 0 to 1 */
export const meter = (label, share) => h("progress", { value: share, max: 1, "aria-label": label });

/** @param {string} label @param {HTMLElement} control */
export const field = (label, control) =>
  h("label", { class: "field" }, h("span", {}, label), control);

/** Says that something has happened, also to screen readers. @param {...Content} content */
export function toast(...content) {
  clearToast();
  toastRegion().append(h("p", {}, ...content));
  toastTimer = setTimeout(clearToast, TOAST_MILLIS);
}

export function clearToast() {
  clearTimeout(toastTimer);
  fill(toastRegion());
}

const toastRegion = () => /** @type {HTMLElement} */ (document.getElementById("toast"));

/**
 * Marks a button as busy while its action runs, and ignores it meanwhile. It is not disabled,
 * which would take the focus away.
 * @param {HTMLElement} button @param {() => Promise<unknown>} action
 */
export async function whileBusy(button, action) {
  if (button.hasAttribute("aria-busy")) return;
  button.setAttribute("aria-busy", "true");
  try {
    await action();
  } finally {
    button.removeAttribute("aria-busy");
  }
}

/**
 * A button that is busy while its action runs.
 * @param {string} label @param {() => Promise<unknown>} action
 * @param {Record<string, string | boolean>} [attributes]
 */
export function actionButton(label, action, attributes) {
  const button = h("button", attributes, label);
  button.addEventListener("click", () => whileBusy(button, action));
  return button;
}

/** Hands a file to the browser's downloads. @param {string} name @param {Blob} content */
export function saveFile(name, content) {
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
