// The section that lists the queries whose plans name the owner's streams, or once did.

import { get } from "../common/api.js";
import { h, named } from "../common/dom.js";
import { badge, emptyState } from "../common/widgets.js";
import { describeFormer, describeParties, describeRefusal, describeUse } from "./query-wording.js";
import { loadReported, unlisted } from "./reports.js";
import { detail, forEachStream, item, items } from "./section.js";
import { people } from "./wording.js";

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
 * @property {string} [function]
 */

/** @typedef {import("./query-wording.js").FormerQuery & {stream: string}} Former */

/** The others stay under what has been released. */
const MOST_FORMER = 5;

/** @type {import("./section.js").Section<[Query[], Former[], import("./reports.js").Reported[]]>} */
export const queries = {
  id: "queries",
  title: "Who uses your data",
  intro:
    "The service asks questions, such as the average of a whole town. Each is checked against your choices.",
  async load(owner) {
    const byStream = await forEachStream(owner, async (stream) => {
      /** @type {Query[]} */
      const found = await get(`${stream.url}/queries`);
      return found.map((query) => ({ ...query, stream: stream.id }));
    });
    const former = (await owner.streams())
      .flatMap(({ id, former_queries }) =>
        former_queries.map((query) => ({ ...query, stream: id })),
      )
      .sort((a, b) => Date.parse(b.last_until) - Date.parse(a.last_until));
    return [byStream.flat(), former.slice(0, MOST_FORMER), await loadReported(owner)];
  },
  render: ([all, former, reported]) =>
    all.length + former.length + reported.length === 0
      ? emptyState("Nobody at the moment", "When a question uses your data, it appears here.")
      : items(all.map(row), unlisted(reported, "which questions use that"), former.map(formerRow)),
};

/** @param {{service: string, stream: string}} query */
const origin = ({ service, stream }) =>
  detail("Asked by ", named(service), ". Device: ", named(stream), ".");

/** @param {Former} query */
const formerRow = (query) =>
  item(
    named(query.query),
    [h("p", {}, named(describeFormer(query))), origin(query)],
    badge("plain", "No longer"),
  );

/** @param {Query} query */
function row(query) {
  const crowd = query.scope === "population" && `, in a group of at least ${people(query.floor)}`;
  const parties = describeParties(query);
  return item(
    named(query.query),
    [
      h("p", {}, describeUse(query), crowd, "."),
      query.refusal && h("p", { class: "access" }, describeRefusal(query.refusal)),
      origin(query),
      parties && detail(parties),
    ],
    query.refusal ? badge("plain", "Gets nothing") : badge("good", "Uses your data"),
  );
}
