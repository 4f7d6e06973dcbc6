// Calls the daemon that served the page, in the name of the session.

const CSRF_KEY = "zeph-csrf";
const PATIENCE_MILLIS = 90_000;

/**
 * Fires "ended" when this tab's session is over. Its `detail` is `expired` if the daemon refused
 * it, `unsaved` if it refused a change, and `closed` or `replaced` after another tab signed out or in.
 */
export const sessionEvents = new EventTarget();

/**
 * The CSRF token of the session whose data this tab shows. Tabs share the cookie, so a tab that
 * used the newest token would act in an account other than the one on its screen.
 * @type {string | null}
 */
let csrf = null;

export class ApiError extends Error {
  /**
   * @param {string} code one of the API's, or `unreachable` @param {string} message
   * @param {boolean} [stored] whether the change stands all the same, and is published later
   */
  constructor(code, message, stored = false) {
    super(message);
    this.code = code;
    this.stored = stored;
  }
}

/** @param {unknown} error @param {string} code */
export const hasCode = (error, code) => error instanceof ApiError && error.code === code;

/**
 * Browsers resolve "." and ".." even when they are percent-encoded, so the API takes them, after
 * any number of tildes, with one more tilde.
 * @param {string | number} name
 */
const segment = (name) => encodeURIComponent(name).replace(/^~*\.\.?$/, "~$&");

/** The name that `path` put in a segment. @param {string} text */
export const nameIn = (text) => decodeURIComponent(text).replace(/^~(~*\.\.?)$/, "$1");

/**
 * A template tag that keeps each value inside one segment or parameter.
 * @param {TemplateStringsArray} parts @param {...(string | number)} values
 */
export const path = (parts, ...values) => String.raw(parts, ...values.map(segment));

/** @param {string} url @returns {Promise<any>} */
export const get = (url) => send("GET", url);

/** @param {string} method @param {string} url @param {object} [body] @returns {Promise<any>} */
export async function send(method, url, body) {
  const answer = await (await request(method, url, body)).json().catch(unreachable);
  // A late answer must not put the last account's data back on the screen.
  if (method === "GET" && csrf === null) throw sessionIsOver();
  return answer;
}

/** A read that is sent beside a change can be the first to find the session gone. */
let changesInFlight = 0;

/**
 * Runs steps that the user has confirmed. They count as a change even while they only read.
 * @template T
 * @param {() => Promise<T>} steps
 */
export async function asChange(steps) {
  changesInFlight++;
  try {
    return await steps();
  } finally {
    changesInFlight--;
  }
}

/** @param {string} method @param {string} url @param {object} [body] */
export async function request(method, url, body) {
  checkSession();
  const own = csrf;
  if (own === null) throw sessionIsOver();
  const headers = { "Zeph-CSRF": own, "Content-Type": "application/json" };
  const changes = method === "GET" ? 0 : 1;
  changesInFlight += changes;
  try {
    return await exchange(url, { method, headers, body: JSON.stringify(body) });
  } catch (error) {
    checkSession();
    if (hasCode(error, "unauthenticated") && csrf === own) {
      localStorage.removeItem(CSRF_KEY);
      endSession(changesInFlight > 0 ? "unsaved" : "expired");
    }
    throw error;
  } finally {
    changesInFlight -= changes;
  }
}

/** Takes up the browser's session, and returns whether it may have one. */
export function resumeSession() {
  csrf = localStorage.getItem(CSRF_KEY);
  return csrf !== null;
}

/** Ends this tab's session if another tab has signed out or in. */
export function checkSession() {
  const newest = localStorage.getItem(CSRF_KEY);
  if (csrf !== null && csrf !== newest) endSession(newest === null ? "closed" : "replaced");
}

/** @param {"expired" | "unsaved" | "closed" | "replaced"} detail */
function endSession(detail) {
  csrf = null;
  sessionEvents.dispatchEvent(new CustomEvent("ended", { detail }));
}

const sessionIsOver = () => new ApiError("unauthenticated", "your session has ended");

/** @returns {never} */
function unreachable() {
  throw new ApiError("unreachable", "Zeph cannot be reached. Check your connection.");
}

/** Trades a token or a link's code for a session, and keeps neither. @param {string} secret */
export async function signIn(secret) {
  if (!/^[!-~]+$/.test(secret)) throw new ApiError("unauthenticated", "a token is one word");
  const headers = { Authorization: `Bearer ${secret}` };
  const response = await exchange("session", { method: "POST", headers });
  adoptSession(await response.json());
}

/** @param {{csrf_token: string}} answer the daemon's, to a sign-in */
export function adoptSession(answer) {
  localStorage.setItem(CSRF_KEY, answer.csrf_token);
  resumeSession();
}

/**
 * Calls a route that needs no session.
 * @param {string} method @param {string} url @param {object} [body] @returns {Promise<any>}
 */
export async function sendOpenly(method, url, body) {
  const headers = { "Content-Type": "application/json" };
  const response = await exchange(url, { method, headers, body: JSON.stringify(body) });
  return response.json().catch(unreachable);
}

export async function signOut() {
  await send("DELETE", "session");
  csrf = null;
  localStorage.removeItem(CSRF_KEY);
}

/** @param {string} url @param {RequestInit} options */
async function exchange(url, options) {
  const signal = AbortSignal.timeout(PATIENCE_MILLIS);
  const response = await fetch(url, { ...options, signal }).catch(unreachable);
  if (response.ok) return response;
  const failure = await response.json().catch(() => ({}));
  throw new ApiError(
    failure.code ?? "unavailable",
    failure.message ?? `the server answered with status ${response.status}`,
    failure.stored,
  );
}
