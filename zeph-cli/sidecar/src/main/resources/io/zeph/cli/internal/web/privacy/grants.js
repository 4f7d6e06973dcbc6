// The section in which an owner lets others read part of their history, and ends that.

import { get, path } from "../common/api.js";
import { ask } from "../common/dialog.js";
import { h, named } from "../common/dom.js";
import { sentence } from "../common/format.js";
import { actionButton, badge, notice, toast } from "../common/widgets.js";
import { isConnected, report, save } from "./changes.js";
import { grantText } from "./grant-review.js";
import {
  describeAccess,
  describeEnd,
  describeState,
  describeStop,
  keyEnding,
} from "./grant-wording.js";
import { newGrant } from "./new-grant.js";
import { detail, item, items } from "./section.js";

/** @typedef {import("./section.js").Owner} Owner */
/** @typedef {import("./grant-wording.js").Grant} Grant */

const DISCONNECTED =
  "The service cannot be reached, so your latest changes may not have got there. Until it is back, people may be unable to read what you shared, or still able to read what you ended.";

/** @type {import("./section.js").Section<[Grant[][], boolean]>} */
export const grants = {
  id: "grants",
  title: "Who can see your history",
  intro:
    "Let a person, such as your doctor, read your own past readings. Your choices above do not limit this.",
  load: (owner) => Promise.all([loadViews(owner), isConnected()]),
  render: ([views, connected], owner) => [
    !connected && views.length > 0 && notice("warn", h("p", {}, DISCONNECTED)),
    items(
      views.map((parts) => row(parts, owner)),
      item(
        views.length === 0 ? "Nobody else" : "Someone else",
        detail(
          "To share, ask the other person for their public key: a long code that their app shows.",
        ),
        actionButton("Share history", () => newGrant(owner).catch(showFailure), {
          "data-key": "new-grant",
        }),
      ),
    ),
  ],
};

/** Ends every grant that has not ended yet. @param {Owner} owner */
export async function endAllGrants(owner) {
  const open = (await loadViews(owner)).filter(isOpen);
  return Promise.all(open.map(([{ view }]) => save("DELETE", urlOf(view, owner))));
}

/** The parts of each view, with ended views last. @param {Owner} owner */
async function loadViews(owner) {
  /** @type {Map<string, Grant[]>} */
  const views = new Map();
  for (const grant of await get(`${owner.url}/grants`)) {
    views.set(grant.view, [...(views.get(grant.view) ?? []), grant]);
  }
  return [...views.values()].sort((a, b) => Number(isOpen(b)) - Number(isOpen(a)));
}

/** @param {Grant[]} parts */
const isOpen = (parts) => parts.some((part) => part.state !== "ended");

/** @param {string} view @param {Owner} owner */
const urlOf = (view, owner) => owner.url + path`/grants/${view}`;

/** @param {unknown} error */
const showFailure = (error) => toast(sentence(error));

/** @param {Grant[]} parts of one view @param {Owner} owner */
function row(parts, owner) {
  const { view, grantee } = parts[0];
  /** The question names a cut, so it starts from fresh figures. @param {string} label @param {typeof stop} action */
  const button = (label, action) =>
    actionButton(
      label,
      () =>
        loadViews(owner)
          .then((views) => action(views.find(([part]) => part.view === view) ?? parts, owner))
          .catch(showFailure),
      { "data-key": JSON.stringify([label, view]), "aria-label": `${label} ${view}` },
    );
  return item(
    named(view),
    [
      ...parts.flatMap(grantText),
      detail(keyEnding(grantee)),
      isOpen(parts) &&
        h(
          "div",
          { class: "buttons" },
          parts.some((part) => part.state === "running") && button("Stop", stop),
          button("End", end),
        ),
    ],
    badge(...describeState(parts)),
  );
}

/** @param {Grant[]} parts @param {Owner} owner */
async function stop(parts, owner) {
  const { view } = parts[0];
  /** @type {any} */
  let stopped;
  const done = await ask({
    title: ["Stop new readings for “", named(view), "”?"],
    body: [
      h("p", {}, describeStop(parts)),
      detail("If you choose End instead, the service is told not to answer them at all."),
    ],
    confirm: "Stop now",
    action: async () => (stopped = await save("POST", `${urlOf(view, owner)}/stop`)),
  });
  if (done)
    report([stopped], () => `Stopped. ${stopped.length === 1 ? describeAccess(stopped[0]) : ""}`);
  await owner.refresh();
}

/** @param {Grant[]} parts @param {Owner} owner */
async function end(parts, owner) {
  const { view } = parts[0];
  let ended;
  const done = await ask({
    title: ["End all access for “", named(view), "”?"],
    body: h("p", {}, describeEnd(parts)),
    confirm: "End now",
    danger: true,
    action: async () => (ended = await save("DELETE", urlOf(view, owner))),
  });
  if (done) report([ended], () => "Ended.");
  await owner.refresh();
}
