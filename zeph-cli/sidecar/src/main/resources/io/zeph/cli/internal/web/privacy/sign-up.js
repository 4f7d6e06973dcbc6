// What somebody sees who has signed in at the provider, and is no owner yet.

import { get, hasCode } from "../common/api.js";
import { fill, h, named } from "../common/dom.js";
import { sentence } from "../common/format.js";
import { confirmAtProvider } from "../common/provider.js";
import { actionButton, notice } from "../common/widgets.js";
import { bullets, detail } from "./section.js";

/**
 * Any other failure is left to the sections, which say so and try again.
 * @param {string} url the owner's path in the API
 */
export const isNew = (url) =>
  get(url).then(
    (owner) => owner.certificate_expires === undefined,
    (error) => hasCode(error, "not_found"),
  );

/** @param {string} url @param {string} person @param {HTMLElement} [lastProblem] */
export function signUpCard(url, person, lastProblem) {
  const problem = h("div", {}, lastProblem);
  const create = () =>
    confirmAtProvider(`${url}/sign-up`).catch((error) =>
      fill(problem, notice("bad", sentence(error))),
    );
  return h(
    "div",
    { class: "card stack narrow" },
    h("h1", {}, "Welcome"),
    h("p", {}, "You are signed in as ", named(person), ", and have no account here yet."),
    bullets(
      "Your account keeps the keys that lock your devices' readings.",
      "Everything stays private until you choose what to share.",
      "You can erase it at any time.",
    ),
    problem,
    actionButton("Create my account", create, { class: "primary" }),
    detail("You may be asked to sign in once more, to confirm that the keys are yours."),
  );
}
