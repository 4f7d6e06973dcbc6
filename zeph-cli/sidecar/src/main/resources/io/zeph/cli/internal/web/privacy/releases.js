// The section that sums up what the controller has opened, query by query.

import { get } from "../common/api.js";
import { h, named } from "../common/dom.js";
import { count } from "../common/format.js";
import { badge, emptyState } from "../common/widgets.js";
import { byQuery, describeUse } from "./query-wording.js";
import { loadReported, unlisted } from "./reports.js";
import { detail, folded, item, items } from "./section.js";
import { stretch } from "./times.js";
import { people } from "./wording.js";

/** @typedef {ReturnType<typeof byQuery>[number]} Released */

/** A device that is often offline leaves thousands of runs. */
const [RUNS_SHOWN, RUNS_FOLDED] = [3, 200];

/** @type {import("./section.js").Section<[Released[], import("./reports.js").Reported[]]>} */
export const releases = {
  id: "releases",
  title: "What has been released",
  intro: "The times for which your data was unlocked for a result. This cannot be taken back.",
  load: (owner) => Promise.all([get(`${owner.url}/releases`).then(byQuery), loadReported(owner)]),
  render: ([all, reported]) =>
    all.length + reported.length === 0
      ? emptyState("Nothing yet", "None of your readings has been part of a result.")
      : items(all.map(row), unlisted(reported, "which results it was part of")),
};

/** @param {Released} release */
function row(release) {
  const { query, stream, service, attributes, runs } = release;
  const crowd =
    release.scope === "population" && `, in a group of at least ${people(release.least_owners)}`;
  const earlier = runs.slice(RUNS_SHOWN);
  return item(
    named(query),
    [
      h("p", {}, describeUse(release), crowd, ", for:"),
      times(runs.slice(0, RUNS_SHOWN)),
      earlier.length > 0 &&
        folded(
          JSON.stringify([stream, query, attributes]),
          count(earlier.length, "earlier time"),
          times(earlier.slice(0, RUNS_FOLDED)),
          earlier.length > RUNS_FOLDED &&
            detail(`And ${count(earlier.length - RUNS_FOLDED, "time")} before those.`),
        ),
      detail("Asked by ", named(service), ". Device: ", named(stream), "."),
    ],
    badge("plain", count(release.windows, "period")),
  );
}

/** @param {Released["runs"]} runs */
const times = (runs) =>
  h(
    "ul",
    { class: "times" },
    runs.map(({ from, until }) => h("li", {}, stretch(from, until))),
  );
