// What a query's rows mean: their groups, their order, and why some are withheld.

/** @typedef {import("./types.js").Row} Row */
/** @typedef {import("./types.js").Query} Query */
/** @typedef {{name: string, rows: Row[], population?: import("./types.js").Population}} Group */

/** Marks a row that lacks owners since another query has them. No field can have this key. */
export const HELD = Symbol();

/** @type {Record<string, string>} */
const REASONS = {
  population_below_minimum: "Too few owners took part",
  budget_exhausted: "Queries have used up the privacy budget",
  interval_spent: "This time was already released to another query",
  chosen_by_id: "An exact total cannot name its streams",
  certificates_invalid: "Certificates have expired or are revoked",
  before_restore: "A controller or trustee was restored, and cannot vouch for this time",
  time_zone_differs: "The server and a controller or trustee have different time-zone data",
  controllers_missing: "Owners' controllers did not answer",
  records_missing: "Devices' records are missing",
  no_readings: "The stream had no readings",
  token_missing: "A controller did not send its token",
  trustee_missing: "A trustee did not answer",
  trustee_refused: "A trustee refused the set",
  undecodable: "The two servers' shares did not give a total",
  could_overflow: "A total could have overflowed",
  result_too_large: "The row was too large",
  invalid_proof: "The stream's proof was invalid",
  check_failed: "One of the function's checks failed",
  readings_missing: "A tick had no reading",
  sensor_forked: "The sensor signed two histories",
  parameters_not_approved: "The owner has not approved the parameters",
  setup_missing: "The function's set-up was missing",
  query_terminated: "The query was terminated",
};

/** @param {Row} row */
export const isWithheld = (row) => row.status === "withheld";

/** Derived, and without some of its parts. @param {Row} row */
export const isPartial = (row) => row.status === "partial";

/** Released, but only the query's recipient can read its values. @param {Row} row */
export const isSealed = (row) => row.status === "sealed";

/** @param {Row} row */
export const reasonOf = (row) =>
  row[HELD]
    ? "Another query holds the attribute"
    : (REASONS[row.reason] ?? String(row.reason).replaceAll("_", " "));

/**
 * A field that the server adds to rows, unless a selected item has its name.
 * @param {Query} query @param {Row} row @param {"expected" | "retry_until" | "revision"} name
 */
export const noteOf = (query, row, name) =>
  query.fields.some((field) => field.name === name && field.kind === "fixed")
    ? (row[name] ?? undefined)
    : undefined;

/**
 * Until when a withheld window can recover by itself, if it still can.
 * @param {Query} query @param {Row} row @returns {string | undefined}
 */
export function recoversUntil(query, row) {
  const until = noteOf(query, row, "retry_until");
  const alive = query.state !== "terminated" && !query.replaced;
  return alive && isWithheld(row) && Date.parse(until) > Date.now() ? until : undefined;
}

/**
 * The row that stands for each window and group, as the server's LatestRows picks it.
 * @param {Query} query @param {Row[]} rows in the order of their arrival
 */
export function latestRows(query, rows) {
  const labels = query.fields.filter(({ kind, attribute }) => kind === "label" && attribute);
  const namesStreams = labels.some(({ attribute }) => attribute === "STREAM_ID");
  if (query.scope === "events" || (query.scope === "stream" && !namesStreams)) return rows;
  /** @param {Row} row */
  const revision = (row) => noteOf(query, row, "revision") ?? 0;
  /** @param {Row} later @param {Row} earlier */
  const replaces = (later, earlier) =>
    isWithheld(later) === isWithheld(earlier)
      ? revision(later) >= revision(earlier)
      : isWithheld(earlier);
  /** @type {Map<string, Row>} */
  const latest = new Map();
  for (const row of rows) {
    const key = JSON.stringify([row.window_start, ...labels.map(({ name }) => row[name] ?? null)]);
    const earlier = latest.get(key);
    if (!earlier || replaces(row, earlier)) latest.set(key, row);
  }
  return [...latest.values()];
}

/** In milliseconds. @param {Row} row */
export const startOf = (row) => Date.parse(row.window_start ?? row.time);

/**
 * Splits rows by their labels. Each group's are in time order, and the largest group is first.
 * @param {Query} query @param {Row[]} rows @param {import("./types.js").Population[]} populations
 * @returns {Map<string, Group>} by a key that stays the same
 */
export function groupsOf(query, rows, populations) {
  const labels = query.fields.filter((field) => field.kind === "label");
  /** @type {Map<string, Group>} */
  const groups = new Map();

  /** @param {unknown[]} values */
  function groupWith(values) {
    const texts = values.map((value) =>
      value === null || value === undefined ? null : String(value),
    );
    const key = JSON.stringify(texts);
    const group = groups.get(key) ?? {
      name: texts.map((text) => text ?? "(none)").join(", "),
      rows: [],
    };
    groups.set(key, group);
    return group;
  }

  for (const population of [...populations].sort((a, b) => b.owners - a.owners)) {
    groupWith(labels.map((field) => population.labels[field.attribute ?? ""])).population =
      population;
  }
  for (const row of [...rows].sort((a, b) => startOf(a) - startOf(b))) {
    groupWith(labels.map((field) => row[field.name])).rows.push(row);
  }
  return groups;
}
