// The section in which an owner confirms their choices and device, after a restore lost records.

import { send } from "../common/api.js";
import { ask } from "../common/dialog.js";
import { h, named } from "../common/dom.js";
import { dateAndTime } from "../common/format.js";
import { toast } from "../common/widgets.js";
import { detail, forEachStream, item, items } from "./section.js";

/** @typedef {import("./section.js").Stream} Stream */

/** @type {import("./section.js").Section<Stream[]>} */
export const suspension = {
  id: "suspension",
  title: "Please check your choices",
  intro:
    "Your settings were restored from an older copy, so your latest changes may be missing. " +
    "Nothing is used or shared until you confirm them.",
  load: async (owner) =>
    (await forEachStream(owner, async (stream) => stream)).filter((stream) => stream.suspended),
  appears: (streams) => streams.length > 0,
  render: (streams, owner) =>
    items(
      streams.map((stream) =>
        item(
          named(stream.id),
          detail(describeDevice(stream)),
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
    : `On record is the device that took over on ${dateAndTime(devices[devices.length - 1].from)}.`;

/** @param {Stream} stream @param {import("./section.js").Owner} owner */
async function confirm(stream, owner) {
  const points = [
    "The choices on this page are what you want. If not, change them first.",
    `${describeDevice(stream)} If you have replaced it since, have the new one set up again first.`,
    "Sharing of your history has stopped. You can share again afterwards.",
  ];
  const done = await ask({
    title: ["Go on with ", named(stream.id), "?"],
    body: h(
      "ul",
      {},
      points.map((point) => h("li", {}, point)),
    ),
    confirm: "These are right",
    action: () => send("POST", `${stream.url}/confirmation`),
  });
  if (done) toast("Your choices apply again.");
  await owner.refresh();
}
