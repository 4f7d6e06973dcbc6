// The section in which an owner confirms their choices and device, after a restore lost records.

import { ask } from "../common/dialog.js";
import { h, named } from "../common/dom.js";
import { report, save } from "./changes.js";
import { bullets, detail, item, items } from "./section.js";
import { moment } from "./times.js";

/** @typedef {import("./section.js").Stream} Stream */

/** @type {import("./section.js").Section<Stream[]>} */
export const suspension = {
  id: "suspension",
  title: "Please check your choices",
  intro:
    "Your settings were restored from an older copy, so your latest changes may be missing. " +
    "Until you confirm them, nothing new is unlocked here.",
  load: async (owner) => (await owner.streams()).filter((stream) => stream.suspended),
  appears: (streams) => streams.length > 0,
  render: (streams, owner) =>
    items(
      streams.map((stream) =>
        item(
          named(stream.id),
          [
            detail(describeDevice(stream)),
            stream.devices.some((each) => each.reporting) &&
              detail(
                "What it reports straight to the service and a trustee can still be used for up to seven days.",
              ),
          ],
          h(
            "button",
            { "data-key": `confirm ${stream.id}`, onclick: () => confirm(stream, owner) },
            "Confirm",
          ),
        ),
      ),
    ),
};

/** @param {Stream} stream */
const describeDevice = ({ devices }) =>
  devices.length === 1
    ? "On record is the device that you first set up."
    : `On record is the device that took over on ${moment(devices[devices.length - 1].from)}.`;

/** @param {Stream} stream @param {import("./section.js").Owner} owner */
async function confirm(stream, owner) {
  const points = [
    "The choices on this page are what you want. If not, change them first.",
    `${describeDevice(stream)} If you have replaced it since, have the new one set up again first.`,
    "People you share your history with get nothing new. You can share again afterwards.",
  ];
  let answer;
  const done = await ask({
    title: ["Go on with ", named(stream.id), "?"],
    body: bullets(...points),
    confirm: "These are right",
    action: async () => (answer = await save("POST", `${stream.url}/confirmation`)),
  });
  if (done) report([answer], () => "Your choices apply again.");
  await owner.refresh();
}
