// The section that lists the passes with which an owner's own programs have read their history.

import { get } from "../common/api.js";
import { h, named } from "../common/dom.js";
import { dateAndTime } from "../common/format.js";
import { badge, emptyState } from "../common/widgets.js";
import { keyEnding } from "./grants.js";
import { detail, forEachStream, item, items } from "./section.js";

/**
 * @typedef {object} Pass
 * @property {string} stream
 * @property {string} reader
 * @property {string} until
 * @property {string} expires_at
 */

/** Each reading of history makes one, so a script can make thousands. */
const MOST_SHOWN = 10;

/** @type {import("./section.js").Section<Pass[][]>} */
export const passes = {
  id: "passes",
  title: "Passes to your history",
  intro:
    "A program that has your token reads your history with a pass. " +
    "If one was not yours, ask for a new token and set up your device again.",
  load: (owner) => forEachStream(owner, (stream) => get(`${stream.url}/passes`)),
  render(byStream) {
    const all = byStream.flat().sort((a, b) => Date.parse(b.expires_at) - Date.parse(a.expires_at));
    const more = all.length - MOST_SHOWN;
    return all.length === 0
      ? emptyState("No passes", "When a program reads your history as you, it appears here.")
      : items(
          all.slice(0, MOST_SHOWN).map(row),
          more > 0 && item("Earlier passes", detail(`${more} more.`)),
        );
  },
};

/** @param {Pass} pass */
const row = ({ stream, reader, until, expires_at }) =>
  item(
    named(stream),
    [h("p", {}, `All readings before ${dateAndTime(until)}.`), detail(keyEnding(reader))],
    Date.parse(expires_at) > Date.now() ? badge("good", "Can read") : badge("plain", "Expired"),
  );
