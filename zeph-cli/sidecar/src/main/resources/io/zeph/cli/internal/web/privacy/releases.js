// The section that sums up what the controller has opened, query by query.

import { get } from "../common/api.js";
import { h, named } from "../common/dom.js";
import { count, period } from "../common/format.js";
import { badge, emptyState } from "../common/widgets.js";
import { loadReported, unlisted } from "./reports.js";
import { detail, item, items } from "./section.js";
import { describeUse, people } from "./wording.js";

/**
 * @typedef {object} Release
 * @property {string} stream
 * @property {string} service
 * @property {string} query
 * @property {string} scope
 * @property {string[]} attributes
 * @property {string} from
 * @property {string} until
 * @property {number} windows
 * @property {number} epsilon
 * @property {number} least_owners
 */

/** @type {import("./section.js").Section<[Release[], import("./reports.js").Reported[]]>} */
export const releases = {
  id: "releases",
  title: "What has been released",
  intro: "Every result for which your data was unlocked. These cannot be taken back.",
  load: (owner) => Promise.all([get(`${owner.url}/releases`).then(byQuery), loadReported(owner)]),
  render: ([all, reported]) =>
    all.length + reported.length === 0
      ? emptyState("Nothing yet", "None of your readings has been part of a result.")
      : items(all.map(row), unlisted(reported, "which results it was part of")),
};

/** Merges runs that only gaps separate. @param {Release[]} runs oldest first */
function byQuery(runs) {
  /** @type {Map<string, Release>} */
  const merged = new Map();
  for (const run of runs) {
    const key = JSON.stringify([
      run.stream,
      run.service,
      run.query,
      run.scope,
      run.attributes,
      run.epsilon,
    ]);
    const earlier = merged.get(key) ?? { ...run, windows: 0 };
    merged.set(key, {
      ...earlier,
      until: Date.parse(run.until) > Date.parse(earlier.until) ? run.until : earlier.until,
      windows: earlier.windows + run.windows,
      least_owners: Math.min(earlier.least_owners, run.least_owners),
    });
  }
  return [...merged.values()].reverse();
}

/** @param {Release} release */
function row(release) {
  const crowd = release.scope === "population" && `, over at least ${people(release.least_owners)}`;
  const span = period(release.from, release.until);
  return item(
    named(release.query),
    [
      h("p", {}, describeUse(release), crowd),
      detail(
        "Given to ",
        named(release.service),
        ". Device: ",
        named(release.stream),
        `. Covers ${span}.`,
      ),
    ],
    badge("plain", count(release.windows, "result")),
  );
}
