// The first view: the server's health, and every query.

import { get, path } from "../common/api.js";
import { h, named } from "../common/dom.js";
import { dateAndTime, number } from "../common/format.js";
import { live } from "../common/live.js";
import { emptyState } from "../common/widgets.js";
import {
  heading,
  healthTiles,
  launchedAt,
  noiseBadge,
  scroller,
  stateBadge,
  table,
  tile,
} from "./parts.js";

/** @param {import("./types.js").Context} context */
export function overviewView({ signal }) {
  return [
    heading(
      h("h1", {}, "Queries"),
      "Statistics over encrypted streams, as their owners allow.",
      newQuery(),
    ),
    live({
      load: () => get("v1/status"),
      render: health,
      subject: "The status",
      every: 2000,
      signal,
    }).element,
    live({
      load: () => get("v1/queries"),
      render: queryList,
      subject: "The queries",
      every: 3000,
      signal,
    }).element,
  ];
}

const newQuery = () => h("a", { class: "button primary", href: "#/new" }, "New query");

/** @param {import("./types.js").Status} status */
const health = (status) =>
  h(
    "dl",
    { class: "tiles" },
    tile("Encrypted records", number(status.records_accepted), "since this server started"),
    tile(
      "Windows released",
      number(status.windows_released),
      `${number(status.windows_withheld)} withheld`,
    ),
    healthTiles(status),
  );

/** Running before ended, and then noisy before exact. @param {import("./types.js").ListedQuery} query */
const rank = ({ state, epsilon }) => (state === "running" ? 0 : 2) + (Number(epsilon) > 0 ? 0 : 1);

/** @param {import("./types.js").ListedQuery[]} queries */
function queryList(queries) {
  if (queries.length === 0) {
    return emptyState(
      "No queries yet",
      "Write one in SQL, see which streams qualify, and launch it.",
      newQuery(),
    );
  }
  const rows = queries
    .map((query, i) => ({
      ...query,
      // The server lists the queries of one name together, the latest first.
      replaced: queries[i - 1]?.name.toLowerCase() === query.name.toLowerCase(),
    }))
    .sort((a, b) => rank(a) - rank(b))
    .map(({ name, launch, replaced, state, epsilon, schema, from, sql }) => [
      [
        h(
          "a",
          {
            href: replaced ? path`#/queries/${name}/${launch}` : path`#/queries/${name}`,
            "data-key": `query ${replaced ? launch : name}`,
          },
          named(name),
        ),
        replaced && h("div", { class: "muted small" }, `launched ${launchedAt({ launch })}`),
      ],
      stateBadge(state),
      noiseBadge(Number(epsilon)),
      named(schema),
      dateAndTime(from),
      h("code", { class: "one-line" }, sql.slice(Math.max(0, sql.search(/\bSELECT\b/i)))),
    ]);
  const listing = table(
    [
      ["Name"],
      ["State"],
      ["Results", "optional"],
      ["Schema", "optional"],
      ["From", "unbroken optional"],
      ["SQL", "optional"],
    ],
    rows,
  );
  return h("div", { class: "card flush" }, scroller("Queries", listing));
}
