import assert from "node:assert/strict";
import { test } from "node:test";
import {
  detailsFor,
  mistakesIn,
} from "../../../sidecar/src/main/resources/io/zeph/cli/internal/web/privacy/grant-request.js";
import {
  bordersOf,
  stretch,
} from "../../../sidecar/src/main/resources/io/zeph/cli/internal/web/privacy/times.js";

const [HOUR, DAY] = [3_600_000, 86_400_000];
const source = (tick, skip_borders = "1d", sendsSingles = false) => ({
  id: "meter",
  schema: { tick, skip_borders, attributes: [{ name: "power" }] },
  sendsSingles,
});

test("picked days come back as picked in every zone, also when the clocks change", () => {
  for (const zone of [
    "America/Los_Angeles",
    "Europe/Zurich",
    "Pacific/Kiritimati",
    "Asia/Kathmandu",
  ]) {
    process.env.TZ = zone;
    for (const step of [60_000, DAY]) {
      const { from, until } = bordersOf("2026-03-07", "2026-03-30", step);
      assert.equal(stretch(from, until, step === DAY), "7 Mar 2026 to 30 Mar 2026");
    }
  }
});

test("hours that do not fit the owner's days are narrowed, never widened", () => {
  process.env.TZ = "Asia/Kolkata";
  const { from, until } = bordersOf("2026-12-20", "2026-12-22", HOUR);
  assert.equal(stretch(from, until), "20 Dec 2026, 00:30 to 22 Dec 2026, 23:30");
  assert.equal(bordersOf("2026-12-20", "", HOUR).until, undefined);
});

test("only levels of detail that the devices can give are offered", () => {
  const labels = (...sources) => detailsFor(sources).map((each) => each.label);
  assert.deepEqual(labels(source("30m")), ["Daily totals", "Hourly totals", "Half-hourly totals"]);
  assert.deepEqual(labels(source("1h", "4h", true)), ["Hourly totals", "Single readings"]);
  assert.equal(detailsFor([source("20m"), source("30m")]).at(-1).step, HOUR);
});

test("each mistake is put beside its field", () => {
  const good = {
    view: "Dr Lee",
    grantee: " zeph-reader-v1:00",
    sources: [source("1h")],
    attributes: ["power"],
    first: "2026-12-20",
    last: "2026-12-20",
  };
  assert.equal(mistakesIn(good).size, 0);
  for (const [change, field, text] of [
    [{ view: "  " }, "view", /Give this a name/],
    [{ view: "x".repeat(65) }, "view", /at most 64/],
    [{ grantee: "lee@example.org" }, "grantee", /not a key/],
    [{ grantee: "zeph-key-v1:00" }, "grantee", /secret key/],
    [{ sources: [] }, "streams", /at least one device/],
    [{ attributes: [] }, "attributes", /at least one thing/],
    [{ attributes: ["heat"] }, "attributes", /something that meter measures/],
    [{ first: "" }, "first", /Choose the first day/],
    [{ first: "0026-12-20" }, "first", /four digits/],
    [{ last: null }, "last", /Finish this date/],
    [{ last: "2026-12-19" }, "last", /before the first/],
  ]) {
    const mistakes = mistakesIn({ ...good, ...change });
    assert.deepEqual([...mistakes.keys()], [field]);
    assert.match(mistakes.get(field), text);
  }
});
