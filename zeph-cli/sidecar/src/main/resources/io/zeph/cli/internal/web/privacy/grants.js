// The section in which an owner lets others read part of their history, and ends that.

import { get, path, send } from "../common/api.js";
import { ask } from "../common/dialog.js";
import { h, named } from "../common/dom.js";
import { dateAndTime, durationAsAdjective, list } from "../common/format.js";
import { badge, toast } from "../common/widgets.js";
import { newGrant } from "./new-grant.js";
import { detail, item, items } from "./section.js";
import { title } from "./wording.js";

/** @typedef {import("./section.js").Owner} Owner */

/**
 * One stream's part in a view.
 * @typedef {object} Grant
 * @property {string} view
 * @property {string} stream
 * @property {string} grantee
 * @property {string[]} attributes
 * @property {string} from
 * @property {string} [until]
 * @property {string} resolution
 * @property {boolean} raw
 * @property {string} released_until
 * @property {"running" | "complete" | "stopped" | "ended"} state
 */

/** @type {Record<Grant["state"], [import("../common/widgets.js").Tone, string]>} */
const STATES = {
  running: ["info", "Gets new readings"],
  complete: ["good", "Can read"],
  stopped: ["good", "Can read"],
  ended: ["plain", "Ended"],
};

/** A key ends in its check digits, which are enough to compare by eye. */
const KEY_DIGITS = 8;

/** @param {string} key */
export const keyEnding = (key) => `For the key that ends in ${key.slice(-KEY_DIGITS)}.`;

/** @type {import("./section.js").Section<Grant[]>} */
export const grants = {
  id: "grants",
  title: "Who can see your history",
  intro: "Let someone read your own readings for a time you choose, whatever you chose above.",
  load: (owner) => get(`${owner.url}/grants`),
  render: (all, owner) =>
    items(
      views(all).map((view) =>
        row(
          all.filter((grant) => grant.view === view),
          owner,
        ),
      ),
      item(
        all.length === 0 ? "Only you" : "Someone else",
        detail("To share, you need the other person's public key."),
        h("button", { "data-key": "new-grant", onclick: () => newGrant(owner) }, "Share history"),
      ),
    ),
};

/** Ends every grant that has not ended yet. @param {Owner} owner */
export async function endAllGrants(owner) {
  /** @type {Grant[]} */
  const all = await get(`${owner.url}/grants`);
  const open = views(all.filter((grant) => grant.state !== "ended"));
  await Promise.all(open.map((view) => send("DELETE", owner.url + path`/grants/${view}`)));
}

/** @param {Grant[]} all */
const views = (all) => [...new Set(all.map((grant) => grant.view))];

/** @param {Grant[]} parts of one view @param {Owner} owner */
function row(parts, owner) {
  const { view, grantee } = parts[0];
  const states = parts.map((part) => part.state);
  const state = states.includes("running")
    ? "running"
    : (states.find((each) => each !== "ended") ?? "ended");
  /** @param {string} label @param {typeof stop} action */
  const button = (label, action) =>
    h(
      "button",
      {
        "data-key": JSON.stringify([label, view]),
        "aria-label": `${label} ${view}`,
        onclick: () => action(view, owner),
      },
      label,
    );
  return item(
    named(view),
    [
      h("p", { class: "choice" }, badge(...STATES[state])),
      ...parts.map((part) => h("p", {}, describe(part))),
      detail(keyEnding(grantee)),
    ],
    state !== "ended" &&
      h(
        "span",
        { class: "actions" },
        state === "running" && button("Stop", stop),
        button("End", end),
      ),
  );
}

/** @param {Grant} grant */
function describe({ stream, attributes, from, until, resolution, raw, released_until, state }) {
  const end = state === "running" ? until : released_until;
  return [
    named(list(attributes.map(title))),
    " of ",
    named(stream),
    raw ? ", as single readings" : `, in ${durationAsAdjective(resolution)} totals`,
    `, from ${dateAndTime(from)} `,
    end ? `until ${dateAndTime(end)}.` : "until you stop it.",
  ];
}

/** @param {string} view @param {Owner} owner */
async function stop(view, owner) {
  const done = await ask({
    title: ["Stop ", named(view), "?"],
    body: h("p", {}, "They get nothing new from now on, and can still read the time up to now."),
    confirm: "Stop now",
    action: () => send("POST", owner.url + path`/grants/${view}/stop`),
  });
  if (done) toast("Stopped. Later readings stay locked.");
  await owner.refresh();
}

/** @param {string} view @param {Owner} owner */
async function end(view, owner) {
  const done = await ask({
    title: ["End ", named(view), "?"],
    body: h(
      "p",
      {},
      "They get nothing new, and the service is told to answer them no more. " +
        "What they have read, and the keys for the time up to now, cannot be taken back.",
    ),
    confirm: "End now",
    danger: true,
    action: () => send("DELETE", owner.url + path`/grants/${view}`),
  });
  if (done) toast("Ended.");
  await owner.refresh();
}
