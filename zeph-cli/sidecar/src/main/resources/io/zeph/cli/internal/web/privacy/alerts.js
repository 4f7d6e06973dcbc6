// The section that appears while something keeps the rest of the page from being the whole truth.

import { get } from "../common/api.js";
import { h } from "../common/dom.js";
import { notice } from "../common/widgets.js";
import { isConnected } from "./changes.js";

const DISCONNECTED =
  "The service cannot be reached. You can still make changes: they are saved, and passed on as soon as it is back.";
const UNCERTIFIED =
  "Your account needs to be renewed: ask whoever sent you your sign-in link. Until then your data is left out of new results, and people you share with get nothing new and may be unable to read the rest. You can still withdraw.";

/** @type {import("./section.js").Section<string[]>} */
export const alerts = {
  id: "alerts",
  title: "Right now",
  async load(owner) {
    const [connected, { certified }] = await Promise.all([isConnected(), get(owner.url)]);
    return [...(connected ? [] : [DISCONNECTED]), ...(certified ? [] : [UNCERTIFIED])];
  },
  appears: (texts) => texts.length > 0,
  render: (texts) => texts.map((text) => notice("warn", h("p", {}, text))),
};
