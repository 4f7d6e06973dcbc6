import assert from "node:assert/strict";
import { test } from "node:test";

process.env.TZ = "America/St_Johns";
const { withLocalTimes } =
  await import("../../../transformer/src/main/resources/io/zeph/cli/internal/web/console/local-times.js");

test("the server's times become local, and one in quotes stays valid SQL", () => {
  assert.equal(
    withLocalTimes("from 2025-03-01T02:00:00Z on. Set START_TIME = '2025-03-01T02:00:00Z'"),
    "from 28 Feb 2025, 22:30 on. Set START_TIME = '2025-02-28T22:30:00-03:30'",
  );
  assert.equal(withLocalTimes("'2025-13-01T02:00:00Z'"), "'2025-13-01T02:00:00Z'");
});
