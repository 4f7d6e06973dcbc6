import assert from "node:assert/strict";
import { test } from "node:test";
import {
  describeProved,
  parameterLines,
} from "../../../sidecar/src/main/resources/io/zeph/cli/internal/web/privacy/proved-wording.js";
import { describeEffect } from "../../../sidecar/src/main/resources/io/zeph/cli/internal/web/privacy/wording.js";

const distance = {
  reads: ["x", "y"],
  parameters: { price: ["10", "10", "10", "9007199254740993", "10"] },
  least_ticks: 0,
  time_zone: "Europe/London",
  periods: [
    { window: "1d", bits: 63, outputs: [{ name: "km", min: "0", max: "9223372036854775807" }] },
  ],
};

test("a function's range and figures are exact, and its other attributes are named", () => {
  const words = describeProved(distance, "1d", "x").join(" ");
  assert.match(words, /“km” \(from 0 to 9,223,372,036,854,775,807\).*at most 63 bits/);
  assert.match(words, /those of Europe\/London/);
  assert.match(words, /cannot change the figures.*also uses your y,/);
  assert.deepEqual(parameterLines(distance), ["price: 10 (3 times); 9,007,199,254,740,993; 10"]);
  assert.deepEqual(describeProved(distance, "1mo", "x"), []);
});

test("free parameters are told with their rule", () => {
  const words = describeProved({ ...distance, least_ticks: 8 }, "1d", "x").join(" ");
  assert.match(words, /may change the figures.*at least 7 others/);
});

test("a longer period of a function is a new consent, not a narrower one", () => {
  const daily = { option: "billing", kind: "proved", clients: 0, window: "1d" };
  assert.match(describeEffect(daily, { ...daily, window: "1mo" }, false), /What you newly allow/);
});
