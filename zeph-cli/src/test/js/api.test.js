import assert from "node:assert/strict";
import { test } from "node:test";
import {
  nameIn,
  path,
} from "../../../http/src/main/resources/io/zeph/cli/internal/web/common/api.js";

test("a name stays one segment of the address that a browser asks for", () => {
  for (const name of [".", "..", "...", "~", "~.", "~~..", "%2e%2e", "../..", "a\\..", "?", "#"]) {
    const asked = new URL(path`owners/ann/grants/${name}/stop`, "http://localhost/").pathname;
    assert.deepEqual(asked.split("/").map(nameIn), ["", "owners", "ann", "grants", name, "stop"]);
  }
});
