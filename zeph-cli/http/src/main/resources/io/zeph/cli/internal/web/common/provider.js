// The way to the OpenID provider and back. The provider returns the browser to this page.

import { ApiError, adoptSession, resumeSession, send, sendOpenly } from "./api.js";

/** In `localStorage`, since a provider's email link may come back in another tab. */
const TRIP_KEY = "zeph-trip";
const SIGNED_OUT_KEY = "zeph-signed-out";
const SIGN_IN = "session/provider";

/** @type {Promise<boolean> | undefined} */
let offered;

/** Whether the daemon has a provider. */
export const hasProvider = () =>
  (offered ??= sendOpenly("GET", SIGN_IN).then((answer) => answer.offered));

/** The provider may still know the last person, so the next sign-in has it ask again. */
export const rememberSignOut = () => localStorage.setItem(SIGNED_OUT_KEY, "true");

export async function signInAtProvider() {
  const body = { ask_again: localStorage.getItem(SIGNED_OUT_KEY) !== null };
  depart(SIGN_IN, await sendOpenly("POST", `${SIGN_IN}/start`, body));
}

/** Has the provider vouch for a step of the session. @param {string} route has /start and /finish */
export const confirmAtProvider = async (route) =>
  depart(route, await send("POST", `${route}/start`));

/** @param {string} route @param {{url: string, attempt: string}} departure */
function depart(route, { url, attempt }) {
  localStorage.setItem(TRIP_KEY, JSON.stringify({ route, attempt, view: location.hash }));
  location.assign(url);
}

/** Hands the provider's answer to the daemon, if the address holds one. */
export async function returnFromProvider() {
  const answer = new URLSearchParams(location.search);
  if (!answer.has("state") && !answer.has("error")) return;
  const trip = JSON.parse(localStorage.getItem(TRIP_KEY) ?? "null");
  localStorage.removeItem(TRIP_KEY);
  history.replaceState(null, "", location.pathname + (trip?.view ?? ""));
  if (trip === null) throw failed("this sign-in did not begin in this browser. Try again");
  // Anybody can write an address, so its own words about an error are not shown.
  if (answer.get("error") === "access_denied") throw failed("signing in was cancelled or refused");
  const arrival = { attempt: trip.attempt, state: answer.get("state"), code: answer.get("code") };
  if (!arrival.code) throw failed("the sign-in service reported an error. Try again");
  if (trip.route === SIGN_IN) {
    adoptSession(await sendOpenly("POST", "callback", arrival));
    localStorage.removeItem(SIGNED_OUT_KEY);
  } else {
    resumeSession();
    await send("POST", `${trip.route}/finish`, arrival);
  }
}

/** @param {string} why */
const failed = (why) => new ApiError("invalid_token", why);
