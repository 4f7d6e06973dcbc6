// What surrounds a page: who is signed in, and the way in and out.

import { checkSession, get, hasCode, resumeSession, sessionEvents, signOut } from "./api.js";
import { fill, h, named } from "./dom.js";
import { sentence } from "./format.js";
import { followLink, linkCode } from "./link.js";
import { hasProvider, rememberSignOut, returnFromProvider } from "./provider.js";
import { signInForm } from "./sign-in.js";
import { actionButton, clearToast, notice, toast } from "./widgets.js";

/** Pages keep drafts in `sessionStorage`, which this key marks as one account's. */
const ACCOUNT_KEY = "zeph-account";

/**
 * @typedef {object} Visit
 * @property {HTMLElement} main the page's to fill
 * @property {import("./types.js").Caller} caller
 * @property {AbortSignal} signal aborts when the visit ends
 * @property {HTMLElement} [problem] why a step at the provider has just failed
 * @property {(farewell: HTMLElement) => void} end
 */

/**
 * @param {object} page
 * @param {string} page.hint how to get in
 * @param {(caller: import("./types.js").Caller) => string | undefined} page.refusal
 *   why the page is not for this caller, if it is not
 * @param {(visit: Visit) => void} page.show
 */
export async function startPage({ hint, refusal, show }) {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  const account = /** @type {HTMLElement} */ (document.getElementById("account"));
  let visit = new AbortController();
  visit.abort();
  let provider = false;

  /** @param {HTMLElement} content */
  function end(content) {
    visit.abort();
    clearToast();
    fill(account);
    fill(main, content);
    main.focus();
  }

  /** @param {HTMLElement} [message] */
  function askForToken(message) {
    end(signInForm(hint, message, enter, provider));
    main.querySelector(provider ? "button" : "input")?.focus();
  }

  /** @param {HTMLElement} [problem] */
  async function enter(problem) {
    const caller = await get("session");
    const reason = refusal(caller);
    if (reason) {
      await signOut();
      rememberSignOut();
      return askForToken(notice("bad", reason));
    }
    const identity = JSON.stringify([caller.name, caller.owner]);
    if (sessionStorage.getItem(ACCOUNT_KEY) !== identity) sessionStorage.clear();
    sessionStorage.setItem(ACCOUNT_KEY, identity);
    visit = new AbortController();
    const name = h(
      "span",
      { class: "muted" },
      named(caller.display_name ?? caller.owner ?? caller.name),
    );
    fill(account, name, h("button", { class: "quiet", onclick: leave }, "Sign out"));
    show({ main, caller, signal: visit.signal, problem, end });
  }

  const leave = () =>
    signOut().then(
      () => {
        rememberSignOut();
        askForToken(notice("good", "You have signed out."));
        sessionStorage.clear();
      },
      (error) => toast("You are still signed in. ", sentence(error)),
    );

  sessionEvents.addEventListener("ended", (event) => {
    if (visit.signal.aborted) return;
    const cause = /** @type {CustomEvent} */ (event).detail;
    if (cause === "replaced") end(switched());
    else askForToken(expiry(cause === "unsaved"));
    // After a mere expiry, the same account gets its drafts back.
    if (cause === "closed") sessionStorage.clear();
  });
  addEventListener("storage", checkSession);
  // A page that comes back from the browser's history has missed those events.
  addEventListener("pageshow", checkSession);
  // A link that is pasted into an open tab changes only the fragment.
  addEventListener("hashchange", () => linkCode() && location.reload());

  /** @type {HTMLElement | undefined} */
  let problem;
  try {
    provider = await hasProvider();
    problem = await returnFromProvider().then(
      () => undefined,
      (error) => notice("bad", sentence(error)),
    );
    const stale = await followLink();
    const warning = "This link has been used already, or has expired. Ask for a new one.";
    if (!resumeSession()) return askForToken(stale ? notice("warn", warning) : problem);
    await enter(problem);
    if (stale) toast("That link is no longer valid, but this browser was signed in already.");
  } catch (error) {
    askForToken(
      hasCode(error, "unauthenticated") ? (problem ?? expiry()) : notice("bad", sentence(error)),
    );
  }
}

const expiry = (unsaved = false) =>
  notice(
    "warn",
    "Your session has ended",
    unsaved && ", so your last step was not carried out",
    ".",
  );

/** It waits for a click, so that nobody takes another account for their own. */
const switched = () =>
  h(
    "div",
    { class: "card stack narrow" },
    h("h1", {}, "Signed in elsewhere"),
    h(
      "p",
      { class: "muted" },
      "Another tab has signed in, perhaps to another account, so this page was cleared.",
    ),
    actionButton("Go on with that account", async () => location.replace(location.pathname), {
      class: "primary",
    }),
  );
