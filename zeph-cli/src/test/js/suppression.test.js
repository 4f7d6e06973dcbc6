import assert from "node:assert/strict";
import { test } from "node:test";
import { isSuppressed } from "../../../transformer/src/main/resources/io/zeph/cli/internal/web/console/suppression.js";

test("only the fields that a row names are suppressed", () => {
  const row = { mean: null, slope: null, suppressed: ["mean"] };

  assert.deepEqual([isSuppressed(row, "mean"), isSuppressed(row, "slope")], [true, false]);
  assert.equal(isSuppressed({ mean: null, suppressed: null }, "mean"), false);
});
