// The view in which a query is written. Only a text that has been explained can be launched.

import { get, hasCode, path, send } from "../common/api.js";
import { fill, h } from "../common/dom.js";
import { sentence } from "../common/format.js";
import { actionButton, emptyState, loadingState, notice, toast } from "../common/widgets.js";
import { explanation, property } from "./explanation.js";
import { heading } from "./parts.js";
import { loadSchemas } from "./schemas.js";
import { starterQuery } from "./sql.js";

const TYPING_PAUSE_MILLIS = 600;

/** Outlives the view, so that a look at the schemas loses nothing. */
let draft = "";

/**
 * @param {string | undefined} schema with the attribute, what to write a first draft for
 * @param {string | undefined} attribute
 * @param {import("./types.js").Context} context
 */
export function editorView(schema, attribute, { signal, mayLaunch }) {
  const editor = h("textarea", {
    id: "sql",
    spellcheck: "false",
    autocapitalize: "off",
    placeholder: "CREATE STREAM name AS SELECT …",
    oninput: onEdit,
  });
  const plan = h("div", { id: "plan", class: "stack", "aria-live": "polite" }, loadingState());
  const problem = h("div");
  const check = actionButton("Explain", explain);
  const start = actionButton("Launch", launch, { class: "primary", disabled: true });
  let name = "";
  let timer = 0;

  function onEdit() {
    draft = editor.value;
    start.disabled = true;
    plan.classList.add("stale");
    fill(problem);
    clearTimeout(timer);
    timer = setTimeout(explain, TYPING_PAUSE_MILLIS);
  }

  async function explain() {
    clearTimeout(timer);
    const sql = editor.value;
    if (signal.aborted) return;
    if (!sql.trim())
      return show(emptyState("Nothing to explain", "Write a query to see how it would run."));
    try {
      const { rows } = await send("POST", "v1/explanations", { source: "query", sql });
      if (sql !== editor.value) return;
      name = property(rows, "name") ?? "";
      const unnamed = "To launch this, write CREATE STREAM name AS before SELECT.";
      show([!name && notice("info", unnamed), explanation(rows)].flat());
      start.disabled = !name || !mayLaunch;
    } catch (error) {
      if (sql === editor.value) show(mistake(error, editor));
    }
  }

  /** @param {import("../common/dom.js").Content} content */
  function show(content) {
    plan.classList.remove("stale");
    fill(plan, content);
  }

  async function launch() {
    const address = path`#/queries/${name}`;
    try {
      const [answer] = await send("POST", "v1/statements", { source: "query", sql: editor.value });
      draft = "";
      toast(answer.message);
      if (!signal.aborted) location.hash = address;
    } catch (error) {
      fill(problem, notice("bad", sentence(error)));
    }
  }

  editor.value = attribute ? "" : draft;
  // The next reload or visit must not overwrite what is typed now.
  history.replaceState(null, "", "#/new");
  (editor.value ? Promise.resolve(draft) : firstDraft(schema, attribute)).then(
    (sql) => {
      editor.value ||= sql;
      return explain();
    },
    (error) => show(notice("bad", sentence(error))),
  );

  const caution = mayLaunch
    ? "A query uses up the time or budget that it releases. Nothing is refunded."
    : "Your token can explain queries. Launching one needs the role launch.";
  return [
    heading(
      h("h1", {}, "New query"),
      "See how it would run before you launch it. Explaining spends nothing.",
    ),
    h(
      "div",
      { class: "pair" },
      h(
        "section",
        { class: "card stack" },
        h("h2", {}, h("label", { for: "sql" }, "SQL")),
        editor,
        problem,
        h("p", { class: "muted small" }, caution),
        h("div", { class: "actions" }, check, start),
      ),
      h("section", { class: "card stack" }, h("h2", {}, "How it would run"), plan),
    ),
  ];
}

/**
 * Without a wish, prefers an attribute that no running query seems to hold.
 * @param {string | undefined} schemaName @param {string | undefined} attributeName
 */
async function firstDraft(schemaName, attributeName) {
  /** @type {[import("../common/types.js").Schema[], import("./types.js").ListedQuery[]]} */
  const [schemas, queries] = await Promise.all([loadSchemas(), get("v1/queries")]);
  const schema = schemas.find((each) => each.name === schemaName) ?? schemas[0];
  if (!schema) return "";
  const running = queries.filter((query) => query.state === "running");
  const attribute =
    schema.attributes.find(({ name }) => name === attributeName) ??
    schema.attributes.find(({ name }) => !running.some((query) => query.sql.includes(name))) ??
    schema.attributes[0];
  return starterQuery(schema, attribute);
}

/**
 * An error, with a way to its place in the text.
 * @param {unknown} error
 * @param {HTMLTextAreaElement} editor
 */
function mistake(error, editor) {
  const place =
    hasCode(error, "invalid_input") && /^query:(\d+):(\d+): (.*)/is.exec(sentence(error));
  if (!place) return notice("bad", sentence(error));
  const [line, column] = [Number(place[1]), Number(place[2])];
  function onclick() {
    const before = editor.value.split("\n").slice(0, line - 1);
    const offset = before.reduce((sum, text) => sum + text.length + 1, column - 1);
    editor.focus();
    editor.setSelectionRange(
      offset,
      offset + (/^\w+/.exec(editor.value.slice(offset))?.[0].length ?? 1),
    );
  }
  return notice(
    "bad",
    h("p", {}, sentence(place[3])),
    h("button", { onclick }, `Go to line ${line}`),
  );
}
