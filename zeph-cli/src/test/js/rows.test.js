import assert from "node:assert/strict";
import { test } from "node:test";
import {
  groupsOf,
  latestRows,
  recoversUntil,
} from "../../../transformer/src/main/resources/io/zeph/cli/internal/web/console/rows.js";

const query = {
  fields: [{ name: "level", kind: "label", attribute: "floor" }],
};
const row = (hour, level) => ({ window_start: `2024-01-01T0${hour}:00:00Z`, level });

test("rows meet their population, in time order", () => {
  const second = { labels: { floor: "2" }, owners: 20, floor: 10 };
  const unlabelled = { labels: {}, owners: 30, floor: 10 };
  const rows = [row(3, 2), row(1, null), row(2, 2)];

  assert.deepEqual(
    [...groupsOf(query, rows, [second, unlabelled]).values()],
    [
      { name: "(none)", population: unlabelled, rows: [row(1, null)] },
      { name: "2", population: second, rows: [row(2, 2), row(3, 2)] },
    ],
  );
});

const notes = ["revision", "retry_until"].map((name) => ({ name, kind: "fixed" }));
const revised = { scope: "population", state: "finished", fields: [...query.fields, ...notes] };
const written = (hour, level, status, revision) => ({ ...row(hour, level), status, revision });

test("a window and group keep their latest row, and a withheld one takes no values back", () => {
  const rows = [
    written(1, 2, "withheld", 0),
    written(1, null, "released", 0),
    written(2, 2, "sealed", 0),
    written(1, 2, "released", 2),
    written(1, 2, "released", 1),
    written(2, 2, "withheld", 1),
  ];

  assert.deepEqual(latestRows(revised, rows), [rows[3], rows[1], rows[2]]);
  assert.deepEqual(latestRows({ ...revised, scope: "events" }, rows), rows);
  assert.deepEqual(latestRows({ ...revised, scope: "stream" }, rows), rows);
});

test("a window can recover until its time is up, or its launch is ended", () => {
  const waiting = { status: "withheld", retry_until: "9999-01-01T00:00:00Z" };

  assert.equal(recoversUntil(revised, waiting), waiting.retry_until);
  assert.equal(recoversUntil(revised, { ...waiting, retry_until: "2020-01-01T00:00Z" }), undefined);
  assert.equal(recoversUntil({ ...revised, state: "terminated" }, waiting), undefined);
  assert.equal(recoversUntil({ ...revised, replaced: true }, waiting), undefined);
});
