// The view of one query: what it is, what can be done with it, and its results as they arrive.

import { get, path, request, send } from "../common/api.js";
import { ask } from "../common/dialog.js";
import { fill, h, named } from "../common/dom.js";
import { durationAsAdjective, number, sentence } from "../common/format.js";
import { live } from "../common/live.js";
import { actionButton, loadingState, notice, saveFile, toast } from "../common/widgets.js";
import { dashboard } from "./dashboard.js";
import { explanation } from "./explanation.js";
import { Feed, describe } from "./feed.js";
import { isNoisy, linked } from "./lineage.js";
import { heading, launchedAt, noiseBadge, queryLink, stateBadge } from "./parts.js";
import { retry } from "./retry.js";
import { quote } from "./sql.js";

/** @typedef {import("./types.js").Query} Query */
/** @typedef {import("./lineage.js").Linked} Linked */

const CSV_ROWS = 10_000;

/**
 * @param {string} name
 * @param {string | undefined} launch without one, the latest query of this name
 * @param {import("./types.js").Context} context
 */
export function queryView(name, launch, { signal, mayLaunch }) {
  const top = h("div", {}, heading(h("h1", {}, named(name)), "Query"));
  const feed = new Feed(name, launch);
  /** @type {ReturnType<typeof dashboard> | undefined} */
  let board;
  let outline = "";
  const relations = h("div", { id: "lineage" });
  const body = h("div", { class: "stack" });

  const results = live({
    async load() {
      const [status] = await Promise.all([get("v1/status"), feed.update()]);
      const query = /** @type {Query} */ (feed.query);
      // Only now, so that the list has a query that was just launched.
      const queries = await get("v1/queries");
      // The time is there to keep "5 seconds ago" true.
      return { status, query, queries, now: Date.now() };
    },
    render({ status, query, queries }) {
      const listed = /** @type {Linked} */ (
        linked(queries).find(({ launch }) => launch === query.launch)
      );
      fill(relations, lineage(listed));
      relations.hidden = !relations.hasChildNodes();
      if (!board || outline !== JSON.stringify(query)) {
        outline = JSON.stringify(query);
        board?.close();
        board = dashboard(query);
        fill(top, header(query, listed, board.groupPicker));
        fill(body, exactTrust(query, listed), relations, board.element, definition(query));
      }
      board.update(feed, status);
      return body;
    },
    every: 2000,
    signal,
  });

  /** @param {Query} query @param {Linked} listed @param {HTMLElement} groupPicker */
  function header(query, listed, groupPicker) {
    const csv = actionButton("Download CSV", () => download(query, false), { "data-key": "csv" });

    const flat = actionButton("Download flat CSV", () => download(query, true), {
      "data-key": "flat",
      title: "For spreadsheets: a column for each bucket, and for each bound of an interval",
    });
    const onclick = () => terminate(query).then(results.refresh);
    // Statements mean a name's latest launch, whose windows can recover even once it has finished.
    const changeable = mayLaunch && query.state !== "terminated" && !query.replaced;
    return heading(
      [h("h1", {}, named(query.name)), stateBadge(query.state), noiseBadge(listed)],
      [
        named(query.schema),
        ` · ${durationAsAdjective(query.window)} windows · topic ${query.topic}`,
        ` · launched ${launchedAt(query)}`,
      ],
      [
        groupPicker,
        csv,
        flat,
        changeable &&
          !listed.fedBy &&
          h("button", { onclick: () => retry(query, feed.rows) }, "Retry windows"),
        changeable && h("button", { class: "danger", onclick }, "Terminate"),
      ],
    );
  }

  signal.addEventListener("abort", () => board?.close());
  return [top, results.element];
}

/** @param {Linked} query */
function lineage({ fedBy, feeds }) {
  const links = feeds.flatMap((each, i) => [i > 0 && ", ", queryLink(each, "feeds")]);
  return (
    (fedBy || feeds.length > 0) &&
    h(
      "p",
      { class: "card" },
      fedBy && ["Derived from ", queryLink(fedBy, "source"), ", so it spends nothing. "],
      feeds.length > 0 && ["Feeds ", ...links, "."],
    )
  );
}

/** @param {Query} query @param {Linked} listed */
const exactTrust = ({ scope }, listed) =>
  scope === "population" &&
  !isNoisy(listed) &&
  notice(
    "plain",
    "These totals are exact, so their owners trust this server not to regroup them from window to window, which would give away each one's average. Only noise prevents that.",
  );

/** @param {Query} query */
function definition(query) {
  const plan = h("div", { class: "stack" });
  async function ontoggle() {
    if (!details.open || query.state !== "running") return;
    fill(plan, loadingState());
    await describe(query.name).then(
      (rows) => fill(plan, explanation(rows)),
      (error) => fill(plan, notice("bad", sentence(error))),
    );
  }
  const details = h(
    "details",
    { class: "card", ontoggle },
    h("summary", {}, query.state === "running" ? "SQL and current plan" : "SQL"),
    h("div", { class: "pair" }, h("pre", {}, query.sql), plan),
  );
  return details;
}

/** @param {Query} query @param {boolean} flat */
async function download({ name, launch }, flat) {
  try {
    const response = await request(
      "GET",
      path`v1/queries/${name}/results.csv?launch=${launch}&limit=${CSV_ROWS}&flat=${String(flat)}`,
    );
    saveFile(`${name}${flat ? "-flat" : ""}.csv`, await response.blob());
    toast(
      `Downloaded the latest row of each window and group, from the last ${number(CSV_ROWS)} rows. Their times are in UTC.`,
    );
  } catch (error) {
    toast("The download failed. ", sentence(error));
  }
}

/** @param {Query} query */
async function terminate({ name }) {
  const done = await ask({
    title: ["Terminate ", named(name), "?"],
    body: h(
      "p",
      {},
      "Its open windows are withheld, and withheld ones no longer recover. Its results so far are kept. It cannot be resumed.",
    ),
    confirm: "Terminate",
    danger: true,
    action: () => send("POST", "v1/statements", { sql: `TERMINATE ${quote(name)};` }),
  });
  if (done) toast(named(name), " is terminated.");
}
