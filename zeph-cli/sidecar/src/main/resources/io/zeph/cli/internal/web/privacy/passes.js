// The section that lists the passes with which an owner's own programs have read their history.

import { get } from "../common/api.js";
import { h, named } from "../common/dom.js";
import { badge } from "../common/widgets.js";
import { keyEnding } from "./grant-wording.js";
import { detail, forEachStream, item, items } from "./section.js";
import { ending } from "./times.js";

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
  title: "Apps that have read as you",
  intro:
    "An app that has your access token can unlock all of your history. " +
    "If you do not know one of these, ask for a new token and set up your device again.",
  appears: (byStream) => byStream.some((each) => each.length > 0),
  load: (owner) => forEachStream(owner, (stream) => get(`${stream.url}/passes`)),
  render(byStream) {
    const all = byStream.flat().sort((a, b) => Date.parse(b.expires_at) - Date.parse(a.expires_at));
    const more = all.length - MOST_SHOWN;
    return items(
      all.slice(0, MOST_SHOWN).map(row),
      more > 0 && item("Earlier ones", detail(`${more} more.`)),
    );
  },
};

/** @param {Pass} pass */
const row = ({ stream, reader, until, expires_at }) =>
  item(
    named(stream),
    [
      h("p", {}, `All readings before ${ending(until)}. It may have kept a copy.`),
      detail(keyEnding(reader, "Its")),
    ],
    Date.parse(expires_at) > Date.now() ? badge("good", "Can read") : badge("plain", "Expired"),
  );
