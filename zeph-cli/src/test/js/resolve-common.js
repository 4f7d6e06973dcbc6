// A daemon serves its page and the common files from one folder, but their sources lie in
// different modules. This hook lets Node find "../common/" as a browser does.
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

const COMMON = new URL(
  "../../../http/src/main/resources/io/zeph/cli/internal/web/common/",
  import.meta.url,
);

export function resolve(specifier, context, nextResolve) {
  return nextResolve(specifier.replace(/^\.\.\/common\//, COMMON.href), context);
}

if (isMainThread) register(import.meta.url);
