// Signs in with the code of a sign-in link.

import { get, hasCode, resumeSession, signIn } from "./api.js";
import { ask } from "./dialog.js";
import { h, named } from "./dom.js";

export const linkCode = () => new URLSearchParams(location.hash.slice(1)).get("code");

/** Uses the code in the address, if there is one. Returns whether the daemon refused it. */
export async function followLink() {
  const code = linkCode();
  if (!code) return false;
  history.replaceState(null, "", location.pathname);
  const present = resumeSession() && (await unlessRefused(get("session")));
  if (present && !(await confirmSwitch(present))) return false;
  return !(await unlessRefused(signIn(code).then(() => true)));
}

/**
 * Any site can send a browser to a link of its own, and the visitor would then withdraw or erase
 * in somebody else's account.
 * @param {import("./types.js").Caller} present
 */
const confirmSwitch = (present) =>
  ask({
    title: "Switch accounts?",
    body: h(
      "p",
      {},
      "You are signed in as ",
      named(present.display_name ?? present.owner ?? present.name),
      ". This link signs you out, and may be for somebody else's account. Use it only if you expected it.",
    ),
    confirm: "Use the link",
    action: async () => {},
  });

/** @template Value @param {Promise<Value>} call */
const unlessRefused = (call) =>
  call.catch((error) => {
    if (!hasCode(error, "unauthenticated")) throw error;
  });
