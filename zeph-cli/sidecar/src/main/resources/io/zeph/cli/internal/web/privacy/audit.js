// The section in which an owner downloads the signed record of their choices and releases.

import { request } from "../common/api.js";
import { sentence } from "../common/format.js";
import { actionButton, saveFile, toast } from "../common/widgets.js";
import { detail, item, items } from "./section.js";

/** @type {import("./section.js").Section<null>} */
export const audit = {
  id: "audit",
  title: "Your record",
  intro: "Every choice that you have made, and what was released under it.",
  load: async () => null,
  render: (_, owner) =>
    items(
      item(
        "Keep a signed copy",
        detail(
          "It holds none of your readings. With it, you or a regulator can show if the record is changed later.",
        ),
        actionButton("Download", () => download(owner), { "data-key": "audit" }),
      ),
    ),
};

/** @param {import("./section.js").Owner} owner */
async function download(owner) {
  try {
    const response = await request("GET", `${owner.url}/audit`);
    const day = new Date().toISOString().slice(0, 10);
    saveFile(`privacy-record-${day}.jsonl`, await response.blob());
    toast("Your record is downloaded. Keep the file as it is.");
  } catch (error) {
    toast("The download failed. ", sentence(error));
  }
}
