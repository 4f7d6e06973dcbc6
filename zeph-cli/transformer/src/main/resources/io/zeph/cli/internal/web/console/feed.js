import { get, path, request, send } from "../common/api.js";
import { values } from "./explanation.js";
import { latestRows } from "./rows.js";
import { quote } from "./sql.js";

const MAX_ROWS = 5000;

/** Populations cost the server as much as EXPLAIN. */
const PLAN_MILLIS = 10_000;

/** A query's current plan. @param {string} name @returns {Promise<string[][]>} */
export const describe = async (name) =>
  (await send("POST", "v1/statements", { sql: `DESCRIBE ${quote(name)};` }))[0].rows;

/** Follows one query, and fetches only the rows that are new. */
export class Feed {
  /** @type {import("./types.js").Query | undefined} */
  query;
  /** @type {import("./types.js").Row[]} the latest of each window and group */
  rows = [];
  /** @type {import("./types.js").Population[]} */
  populations = [];
  /** @type {string[]} the running queries that keep streams from this one, in words */
  conflicts = [];
  #url;
  #cursor = "0";
  #plannedAt = 0;

  #choice;

  /** @param {string} name @param {string} [launch] without one, whichever is the latest */
  constructor(name, launch) {
    this.#url = path`v1/queries/${name}`;
    this.#choice = launch ? path`?launch=${launch}` : "";
  }

  async update() {
    /** @type {import("./types.js").Query} */
    const query = await get(this.#url + this.#choice);
    query.replaced = this.#choice !== "" && (await get(this.#url)).launch !== query.launch;
    if (query.launch !== this.query?.launch) {
      // The name has passed to a new query.
      this.rows = [];
      this.#cursor = "0";
      this.#plannedAt = 0;
    }
    this.query = query;
    if (query.state !== "running" || query.scope !== "population") {
      // Today's plan says nothing about the floor that an ended query had.
      this.populations = [];
      this.conflicts = [];
    } else if (Date.now() - this.#plannedAt > PLAN_MILLIS) {
      this.populations = await get(`${this.#url}/populations`);
      const short = this.populations.some(({ owners }) => owners === 0);
      this.conflicts = short ? values(await describe(query.name), "in the way") : [];
      this.#plannedAt = Date.now();
    }
    const response = await request(
      "GET",
      this.#url + path`/results?launch=${query.launch}&limit=${MAX_ROWS}&after=${this.#cursor}`,
    );
    this.rows = latestRows(query, this.rows.concat(await response.json())).slice(-MAX_ROWS);
    this.#cursor = response.headers.get("Zeph-Cursor") ?? "0";
  }
}
