// Keeps a part of a page up to date, through its loading and error states.

import { fill, h } from "./dom.js";
import { sentence } from "./format.js";
import { actionButton, loadingState, notice } from "./widgets.js";

/**
 * Loads and renders until the signal aborts, pausing while the tab is hidden. After a failure the
 * last content stays, under a warning.
 * @template Data
 * @param {object} source
 * @param {() => Promise<Data>} source.load
 * @param {(data: Data) => import("./dom.js").Content} source.render called when the data changes
 * @param {number} source.every the pause between loads, in milliseconds
 * @param {AbortSignal} source.signal
 * @param {string} [source.subject] what a failure calls the content
 * @returns {{element: HTMLElement, refresh: () => Promise<void>}}
 */
export function live({ load, render, every, signal, subject = "This" }) {
  const problem = h("div");
  const content = h("div", { class: "stack" }, loadingState());
  /** @type {string | undefined} */
  let shown;
  let failure = "";
  let timer = 0;
  let queue = Promise.resolve();

  /** One at a time, so that an old answer cannot overwrite a new one. */
  const refresh = () => (queue = queue.then(update));

  async function update() {
    clearTimeout(timer);
    if (signal.aborted) return;
    try {
      if (!document.hidden || shown === undefined) show(await load());
    } catch (error) {
      showFailure(sentence(error));
    }
    timer = setTimeout(refresh, every);
  }

  /** @param {Data} data */
  function show(data) {
    const state = JSON.stringify(data);
    if (state !== shown && !signal.aborted) {
      const next = render(data);
      if (next !== content.firstChild) fill(content, next);
    }
    shown = state;
    failure = "";
    fill(problem);
  }

  /** @param {string} message */
  function showFailure(message) {
    if (shown === undefined) fill(content);
    if (message === failure) return;
    failure = message;
    const retry = actionButton("Try again", refresh);
    const title = `${subject} ${shown === undefined ? "could not be loaded" : "may be out of date"}.`;
    fill(problem, notice("bad", h("p", {}, h("strong", {}, title), " ", message), retry));
  }

  document.addEventListener("visibilitychange", refresh, { signal });
  refresh();
  return { element: h("div", { class: "stack" }, problem, content), refresh };
}
