// What the page says of devices that report to two servers, whose results no controller sees.

import { named } from "../common/dom.js";
import { detail, forEachStream, item } from "./section.js";
import { namesOf } from "./wording.js";

/** @typedef {{stream: string, choices: import("./section.js").Reporting["choices"]}} Reported */

/**
 * What each of the owner's streams has ever reported.
 * @param {import("./section.js").Owner} owner @returns {Promise<Reported[]>}
 */
export async function loadReported(owner) {
  const all = await forEachStream(owner, async ({ id, devices }) => ({
    stream: id,
    choices: devices.flatMap((device) => device.reporting?.choices ?? []),
  }));
  return all.filter((each) => each.choices.length > 0);
}

/** An empty list must not look as if nothing had happened. @param {Reported[]} all @param {string} what */
export const unlisted = (all, what) =>
  all.map(({ stream, choices }) =>
    item(
      "Not listed here",
      detail(
        "The device ",
        named(stream),
        " reports ",
        named(namesOf(choices.map((choice) => choice.attribute))),
        ` straight to the service and a trustee. Only they know ${what}.`,
      ),
    ),
  );
