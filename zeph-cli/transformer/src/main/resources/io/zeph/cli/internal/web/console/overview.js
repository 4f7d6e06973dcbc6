// The first view: the server's health, and every query.

import { get } from "../common/api.js";
import { h, named } from "../common/dom.js";
import { dateAndTime, number } from "../common/format.js";
import { live } from "../common/live.js";
import { emptyState } from "../common/widgets.js";
import { inFeedOrder, linked } from "./lineage.js";
import {
  heading,
  healthTiles,
  launchedAt,
  noiseBadge,
  queryLink,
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

/** @param {import("./types.js").ListedQuery[]} queries */
function queryList(queries) {
  if (queries.length === 0) {
    return emptyState(
      "No queries yet",
      "Write one in SQL, see which streams qualify, and launch it.",
      newQuery(),
    );
  }
  const rows = inFeedOrder(linked(queries)).map((query) => [
    [
      queryLink(query),
      query.replaced && h("div", { class: "muted small" }, `launched ${launchedAt(query)}`),
      query.fedBy && h("div", { class: "muted small" }, "↳ derived from ", named(query.fedBy.name)),
    ],
    stateBadge(query.state),
    noiseBadge(query),
    named(query.schema),
    dateAndTime(query.from),
    h("code", { class: "one-line" }, query.sql.slice(Math.max(0, query.sql.search(/\bSELECT\b/i)))),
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
