// Calls the daemon that served the page, in the name of the session.

const CSRF_KEY = "zeph-csrf";
const PATIENCE_MILLIS = 90_000;

/** Fires "ended" when the daemon no longer accepts the session. */
export const sessionEvents = new EventTarget();

export class ApiError extends Error {
  /** @param {string} code one of the API's, or `unreachable` @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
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
export const send = async (method, url, body) => (await request(method, url, body)).json();

/** @param {string} method @param {string} url @param {object} [body] */
export async function request(method, url, body) {
  const csrf = localStorage.getItem(CSRF_KEY) ?? "";
  const headers = { "Zeph-CSRF": csrf, "Content-Type": "application/json" };
  try {
    return await exchange(url, { method, headers, body: JSON.stringify(body) });
  } catch (error) {
    if (hasCode(error, "unauthenticated")) {
      // Another tab may have signed in meanwhile.
      if (localStorage.getItem(CSRF_KEY) === csrf) localStorage.removeItem(CSRF_KEY);
      sessionEvents.dispatchEvent(new Event("ended"));
    }
    throw error;
  }
}

export const mayHaveSession = () => localStorage.getItem(CSRF_KEY) !== null;

/** Trades a token or a link's code for a session, and keeps neither. @param {string} secret */
export async function signIn(secret) {
  if (!/^[!-~]+$/.test(secret)) throw new ApiError("unauthenticated", "a token is one word");
  const headers = { Authorization: `Bearer ${secret}` };
  const response = await exchange("session", { method: "POST", headers });
  localStorage.setItem(CSRF_KEY, (await response.json()).csrf_token);
}

export async function signOut() {
  await send("DELETE", "session");
  localStorage.removeItem(CSRF_KEY);
}

/** @param {string} url @param {RequestInit} options */
async function exchange(url, options) {
  const signal = AbortSignal.timeout(PATIENCE_MILLIS);
  const response = await fetch(url, { ...options, signal }).catch(() => {
    throw new ApiError("unreachable", "Zeph cannot be reached. Check your connection.");
  });
  if (response.ok) return response;
  const failure = await response.json().catch(() => ({}));
  throw new ApiError(
    failure.code ?? "unavailable",
    failure.message ?? `the server answered with status ${response.status}`,
  );
}
