import assert from "node:assert/strict";
import { test } from "node:test";
import {
  inFeedOrder,
  isNoisy,
  linked,
} from "../../../transformer/src/main/resources/io/zeph/cli/internal/web/console/lineage.js";

const query = (name, launch, more) => ({
  name,
  launch: String(launch),
  state: "running",
  epsilon: "0",
  source: "",
  ...more,
});

test("each query is followed by those that it feeds, which have its noise", () => {
  const queries = inFeedOrder(
    linked([
      query("Bills", 1),
      query("Daily", 3, { source: "Hourly" }),
      query("Hourly", 2, { epsilon: "0.5" }),
      query("Peak", 5, { source: "Daily" }),
      query("Smooth", 4, { source: "Hourly" }),
    ]),
  );

  assert.deepEqual(
    queries.map((each) => [each.name, each.fedBy?.name, isNoisy(each)]),
    [
      ["Hourly", undefined, true],
      ["Daily", "Hourly", true],
      ["Peak", "Daily", true],
      ["Smooth", "Hourly", true],
      ["Bills", undefined, false],
    ],
  );
});

test("a later launch of the source's name feeds nothing that came before it", () => {
  const [daily, later, earlier] = linked([
    query("Daily", 20, { source: "Hourly" }),
    query("HOURLY", 100),
    query("Hourly", 9, { state: "terminated" }),
  ]);

  assert.equal(daily.fedBy, earlier);
  assert.deepEqual([later.feeds.length, later.replaced, earlier.replaced], [0, false, true]);
});
