import assert from "node:assert/strict";
import { test } from "node:test";
import { groupsOf } from "../../../transformer/src/main/resources/io/zeph/cli/internal/web/console/rows.js";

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
