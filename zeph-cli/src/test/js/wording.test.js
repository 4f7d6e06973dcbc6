import assert from "node:assert/strict";
import { test } from "node:test";
import {
  PRIVATE,
  describeChoice,
  describeEffect,
  describeReporting,
  describeTrust,
  describeValidity,
  describeWithRecipient,
  termsFor,
} from "../../../sidecar/src/main/resources/io/zeph/cli/internal/web/privacy/wording.js";

const hourly = { option: "aggr", kind: "aggregate", clients: 100, window: "1h" };

test("a choice reads as plain words", () => {
  assert.equal(describeChoice(hourly), "Only in hourly totals of at least 100 people");
  assert.equal(
    describeChoice({ ...hourly, kind: "dp-aggregate", clients: 1000, window: "15m" }),
    "Only in blurred 15-minute totals of at least 1,000 people",
  );
});

test("only a change that allows nothing new is said to take effect at once", () => {
  const effect = (to) => describeEffect(hourly, { ...hourly, ...to }, false);
  for (const tighter of [PRIVATE, { clients: 1000 }, { window: "1d" }]) {
    assert.match(effect(tighter), /^This takes effect at once/);
  }
  for (const looser of [{ clients: 10 }, { window: "30m" }, { option: "all", kind: "public" }]) {
    assert.match(effect(looser), /^This applies from the next period/);
  }
  for (const mixed of [{ window: "90m" }, { clients: 10, window: "1d" }, { option: "other" }]) {
    assert.match(effect(mixed), /stops at once.*from the next period/);
  }
});

test("own totals beside blurred ones are named, and each counts in a change", () => {
  const blurred = { ...hourly, option: "noisy", kind: "dp-aggregate" };
  const bill = { option: "bill", kind: "stream-aggregate", clients: 0, window: "1d" };
  const both = { ...blurred, also: bill };
  assert.equal(
    describeChoice(both),
    "In blurred hourly totals of at least 100 people, and as your own daily totals",
  );
  for (const one of [blurred, bill]) {
    assert.match(describeEffect(both, one, false), /^This takes effect at once/);
    assert.match(describeEffect(one, both, false), /^This applies from the next period/);
  }
  const finer = { ...blurred, also: { ...bill, window: "1h" } };
  assert.match(describeEffect(both, finer, false), /^This applies from the next period/);
});

test("two servers can read everything together, and a device must learn of each change", () => {
  const proved = { ...hourly, protocol: "two-server" };
  const reporting = { light_server: "notary", choices: [{ attribute: "heart_rate" }] };
  assert.match(
    describeTrust(proved, ["notary", "other"]),
    /trust notary: it and the service together could read everything.*period is fixed/,
  );
  assert.match(describeEffect(proved, PRIVATE, false), /set up again.*only the service's honesty/);
  assert.match(describeEffect(hourly, proved, true), /set up again.*stops at once/);
  assert.match(describeEffect(PRIVATE, proved, true), /set up again\.$/);
  assert.match(describeReporting(reporting, true), /keeps reporting heart rate.*notary/);
  assert.equal(describeReporting(reporting, false), "");
});

test("with trustees, a tighter choice says that a waiting total relies on the service", () => {
  const held = { ...hourly, protocol: "trustees" };
  for (const to of [PRIVATE, { ...held, option: "other" }]) {
    assert.match(describeEffect(held, to, false), /still waits.*told to drop it/);
  }
  assert.doesNotMatch(describeEffect(held, { ...held, clients: 10 }, false), /still waits/);
  assert.doesNotMatch(describeEffect(hourly, PRIVATE, false), /still waits/);
});

test("backfill is spelled out", () => {
  assert.match(describeEffect(PRIVATE, hourly, true), /readings that you have already sent/);
});

test("a choice says whom the owner must trust", () => {
  const held = { kind: "aggregate", protocol: "trustees" };
  assert.match(describeTrust(held, ["notary"]), /You need to trust notary: if it helped/);
  assert.match(describeTrust(held, ["a", "b"]), /trust each of a and b: if one of them helped/);
  assert.match(describeTrust(held, []), /needs a trustee/);
  assert.doesNotMatch(describeTrust({ ...held, protocol: "pairwise" }, ["notary"]), /notary/);
  assert.equal(describeTrust({ kind: "public", protocol: "pairwise" }, ["notary"]), "");
});

test("exact totals trust the service under every protocol, and blurred ones do not", () => {
  for (const protocol of ["pairwise", "trustees", "two-server"]) {
    const trust = (kind) => describeTrust({ kind, protocol }, ["notary"]);
    assert.match(trust("aggregate"), /^You need to trust the service.*work out your average/);
    assert.doesNotMatch(trust("aggregate"), /only/);
    assert.doesNotMatch(trust("dp-aggregate"), /trust the service/);
  }
});

test("an option is offered on its present terms, else its earlier ones, else its strictest", () => {
  const option = {
    name: "aggr",
    kind: "aggregate",
    clients: [10, 100, 1000],
    windows: ["1h", "1d"],
  };
  assert.equal(termsFor(option, [hourly, { ...hourly, clients: 10 }]).clients, 100);
  assert.deepEqual(termsFor(option, [PRIVATE, hourly]), hourly);
  const { clients, window } = termsFor(option, [PRIVATE]);
  assert.deepEqual([clients, window], [1000, "1d"]);
});

test("a recipient rules out single readings and two-server totals", () => {
  assert.match(describeWithRecipient({ kind: "public" }), /only totals/);
  assert.match(describeWithRecipient({ ...hourly, protocol: "two-server" }), /shares nothing/);
});

test("choices that have run out say so", () => {
  const policy = { valid_until: "2030-01-01T00:00:00Z" };
  assert.match(describeValidity(policy, Date.parse("2029-01-01")), /cover only readings up to/);
  assert.match(describeValidity(policy, Date.parse("2031-01-01")), /ran out/);
  assert.equal(describeValidity({}, 0), "");
});

test("months are made of days, and nothing else is made of months", () => {
  const effect = (from, to) =>
    describeEffect({ ...hourly, window: from }, { ...hourly, window: to }, false);
  assert.match(describeChoice({ ...hourly, window: "1mo" }), /monthly totals/);
  assert.match(describeChoice({ ...hourly, window: "2q" }), /2-quarter totals/);
  assert.match(effect("1d", "1mo"), /^This takes effect at once/);
  assert.match(effect("1q", "1y"), /^This takes effect at once/);
  assert.doesNotMatch(effect("1w", "1mo"), /^This takes effect at once/);
  assert.doesNotMatch(effect("1mo", "31d"), /^This takes effect at once/);
});
