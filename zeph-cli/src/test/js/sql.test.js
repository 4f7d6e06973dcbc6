import assert from "node:assert/strict";
import { test } from "node:test";
import { starterQuery } from "../../../transformer/src/main/resources/io/zeph/cli/internal/web/console/sql.js";

const attributes = [{ attribute: "kwh" }];
const exact = { kind: "aggregate", windows: ["30m"], attributes };
const noisy = { kind: "dp-aggregate", windows: ["30m", "1d"], budget_period: "1d", attributes };
const draft = (...options) => starterQuery({ name: "Meter", options }, { name: "kwh" });

test("a draft is noisy where it can be, with an epsilon that makes the budget last", () => {
  assert.match(draft(exact, { ...noisy, budget: 100 }), /EPSILON = 2\).*SIZE 30 MINUTES/s);
  assert.match(draft(exact, { ...noisy, budget: 1 }), /EPSILON = 1\).*SIZE 1 DAY/s);
  assert.match(draft(exact, { ...noisy, budget: 0.5 }), /EPSILON = 0.5\).*SIZE 1 DAY/s);
  assert.doesNotMatch(draft(exact), /EPSILON/);
});
