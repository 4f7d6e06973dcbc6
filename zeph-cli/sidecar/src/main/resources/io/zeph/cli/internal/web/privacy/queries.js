// The section that lists the queries whose plans name the owner's streams.

import { get } from "../common/api.js";
import { h, named } from "../common/dom.js";
import { badge, emptyState } from "../common/widgets.js";
import { loadReported, unlisted } from "./reports.js";
import { detail, forEachStream, item, items } from "./section.js";
import { describeParties, describeRefusal, describeUse, people } from "./wording.js";

/**
 * @typedef {object} Query
 * @property {string} stream
 * @property {string} service
 * @property {string} query
 * @property {string} scope
 * @property {string[]} attributes
 * @property {string} window
 * @property {number} epsilon
 * @property {number} floor
 * @property {string[]} trustees
 * @property {string} [recipient]
 * @property {string} [refusal]
 */

/** @type {import("./section.js").Section<[Query[], import("./reports.js").Reported[]]>} */
export const queries = {
  id: "queries",
  title: "Who uses your data",
  intro: "The questions that are being asked now. Each is checked against your choices.",
  async load(owner) {
    const byStream = await forEachStream(owner, async (stream) => {
      /** @type {Query[]} */
      const found = await get(`${stream.url}/queries`);
      return found.map((query) => ({ ...query, stream: stream.id }));
    });
    return [byStream.flat(), await loadReported(owner)];
  },
  render: ([all, reported]) =>
    all.length + reported.length === 0
      ? emptyState("Nobody at the moment", "When a question uses your data, it appears here.")
      : items(all.map(row), unlisted(reported, "which questions use that")),
};

/** @param {Query} query */
function row(query) {
  const crowd = query.scope === "population" && `, over at least ${people(query.floor)}`;
  const parties = describeParties(query);
  return item(
    named(query.query),
    [
      h("p", {}, describeUse(query), crowd),
      detail(
        "Asked by ",
        named(query.service),
        ". Device: ",
        named(query.stream),
        ". ",
        query.refusal && describeRefusal(query.refusal),
      ),
      parties && detail(parties),
    ],
    query.refusal ? badge("plain", "Blocked") : badge("good", "Uses your data"),
  );
}
