import assert from "node:assert/strict";
import { test } from "node:test";
import {
  byQuery,
  describeFormer,
  describeRefusal,
} from "../../../sidecar/src/main/resources/io/zeph/cli/internal/web/privacy/query-wording.js";

const at = (hour) => `2026-12-20T0${hour}:00:00Z`;

test("runs are joined where they touch, and never across time that was not released", () => {
  const run = (from, until) => ({
    query: "q",
    from: at(from),
    until: at(until),
    windows: until - from,
    least_owners: 10 + from,
  });
  const [{ runs, windows, least_owners }] = byQuery([run(0, 2), run(2, 3), run(5, 6)]);
  assert.deepEqual(runs, [
    { from: at(5), until: at(6) },
    { from: at(0), until: at(3) },
  ]);
  assert.deepEqual([windows, least_owners], [4, 10]);
});

test("the owner is named as the cause only where they are", () => {
  const former = (more) => describeFormer({ attributes: ["power"], last_until: at(1), ...more });
  assert.match(former({ obstacle: "attribute_private" }), /something that you keep private\.$/);
  assert.match(
    former({ obstacle: "attribute_in_use", held_by: "Rival" }),
    /“Rival” uses that.*not because of your choices/,
  );
  assert.match(former({}), /has ended, or.*not because of your choices/);
  for (const code of ["interval_spent", "invalid_roster", "a_later_code"]) {
    assert.match(describeRefusal(code), /not because of your choices/);
  }
});
