import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import {
  describeAccess,
  describeCaveats,
  describeEnd,
  describeExposure,
  describeState,
  describeStop,
  describeTerms,
} from "../../../sidecar/src/main/resources/io/zeph/cli/internal/web/privacy/grant-wording.js";

const day = (number) => `2026-12-${number}T00:00:00Z`;
const span = (from, until, more) => ({
  from,
  until,
  attributes: ["power"],
  raw_attributes: [],
  per_event: false,
  ...more,
});
const grant = (more) => ({
  attributes: ["power"],
  from: day(20),
  resolution: "1d",
  raw: false,
  released_until: day(20),
  state: "running",
  readable: [],
  upcoming: [],
  ...more,
});
/** Daily totals from 20 December, as the controller has them at 21:39 on the 22nd. */
const running = grant({
  released_until: day(22),
  readable: [span(day(20), day(22))],
  upcoming: [span(day(22))],
  next_keys_at: day(23),
  stop_point: day(22),
});
const complete = grant({
  state: "complete",
  until: day(23),
  released_until: day(23),
  readable: [span(day(20), day(23))],
});
const badge = (each) => describeState([each])[1];

beforeEach(() => (process.env.TZ = "UTC"));

test("totals from today, or of days to come, are not readable yet", () => {
  for (const resolution of ["1d", "1m"]) {
    const waiting = grant({
      resolution,
      upcoming: [span(day(20))],
      next_keys_at: day(21),
      stop_point: day(20),
    });
    assert.equal(
      describeAccess(waiting),
      "They cannot read any of it yet. The first part opens for them just after the end of 20 Dec 2026.",
    );
    assert.equal(badge(waiting), "Not yet");
    assert.match(describeStop([waiting]), /nothing ever will/);
    assert.match(describeEnd([waiting]), /nothing ever will/);
  }
});

test("a running grant says how far it is open, and a stop names the same cut", () => {
  assert.equal(
    describeAccess(running),
    "They can now read it up to the end of 21 Dec 2026. The next part opens for them just after the end of 22 Dec 2026.",
  );
  assert.match(describeStop([running]), /up to the end of 21 Dec 2026\. Nothing later/);
  const stopped = { ...running, state: "stopped", until: day(22), upcoming: [] };
  assert.equal(badge(stopped), "Stopped");
  assert.equal(
    describeAccess(stopped),
    "They can still read it up to the end of 21 Dec 2026, and nothing later.",
  );
  assert.equal(describeTerms(stopped), "Daily totals of power, for 20 Dec 2026 to 21 Dec 2026.");
});

test("in Los Angeles daily totals keep their dates, and every cut is on the local clock", () => {
  process.env.TZ = "America/Los_Angeles";
  assert.equal(describeTerms(complete), "Daily totals of power, for 20 Dec 2026 to 22 Dec 2026.");
  assert.match(describeCaveats(complete)[0], /not start at your midnight.*19 Dec 2026, 16:00/);
  assert.match(describeStop([running]), /up to 21 Dec 2026, 16:00\./);
  const exposure = {
    view: "A",
    attributes: ["power"],
    same_grantee: false,
    from: day(20),
    until: "2026-12-20T01:00:00Z",
  };
  assert.match(describeExposure(exposure), /teamed up.*for 19 Dec 2026, 16:00 to 17:00\.$/);
});

test("single readings are promised only where the device sends them", () => {
  const raw = { ...complete, raw: true, resolution: "5s" };
  assert.match(describeTerms(raw), /^5-second totals of power/);
  assert.match(describeCaveats(raw)[0], /sends no single readings of power/);

  raw.readable = [span(day(20), day(21)), span(day(21), day(23), { raw_attributes: ["power"] })];
  assert.match(describeTerms(raw), /^Single readings of power/);
  assert.deepEqual(describeCaveats(raw), [
    "For 20 Dec 2026, some single readings are not sent, so they get totals instead.",
  ]);
});

test("totals that show each reading say so", () => {
  const readable = [span(day(20), day(23), { per_event: true })];
  assert.match(describeCaveats({ ...complete, readable })[0], /every single reading/);
});

test("a day that no key opens, or that an older device lacks, is not claimed", () => {
  const readable = [
    span(day(20), day(21)),
    span(day(22), day(23), { attributes: ["power", "heat"] }),
  ];
  assert.equal(
    describeAccess({ ...complete, attributes: ["power", "heat"], readable }),
    "They can now read 20 Dec 2026 (only power), and 22 Dec 2026.",
  );
  assert.equal(describeAccess(complete), "They can read all of it now.");
});

test("without a valid certificate nothing more is promised", () => {
  const paused = { ...running, next_keys_at: undefined };
  assert.equal(badge(paused), "Paused");
  assert.match(describeAccess(paused), /Nothing more opens/);
});

test("an ended grant lists only the time that had opened", () => {
  const ended = { ...running, state: "ended", upcoming: [] };
  assert.match(describeTerms(ended), /for 20 Dec 2026 to 21 Dec 2026\.$/);
  assert.match(describeAccess(ended), /may have kept a copy/);
  assert.equal(describeTerms(grant({ state: "ended" })), "Daily totals of power.");
});
