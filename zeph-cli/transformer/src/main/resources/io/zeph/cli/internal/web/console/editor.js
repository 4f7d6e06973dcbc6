// The view in which a query is written. Only a text that has been explained can be launched.

import { get, hasCode, path, send } from "../common/api.js";
import { fill, h } from "../common/dom.js";
import { sentence } from "../common/format.js";
import { actionButton, emptyState, loadingState, notice, toast } from "../common/widgets.js";
import { isAvailable, isNoisy } from "./choices.js";
import { explanation, values } from "./explanation.js";
import { serverSentence } from "./local-times.js";
import { heading } from "./parts.js";
import { loadSchemas } from "./schemas.js";

const TYPING_PAUSE_MILLIS = 600;

/** In sessionStorage, which outlives a reload and is cleared when the account changes. */
const DRAFT_KEY = "draft";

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
    sessionStorage.setItem(DRAFT_KEY, editor.value);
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
      name = values(rows, "name")[0] ?? "";
      const unnamed = "To launch this, write CREATE STREAM name AS before SELECT.";
      show([!name && notice("info", unnamed), explanation(rows)].flat());
      start.disabled = !name || !mayLaunch || values(rows, "refusal").length > 0;
    } catch (error) {
      if (sql !== editor.value) return;
      start.disabled = true;
      show(mistake(error, editor));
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
      if (signal.aborted) return;
      sessionStorage.removeItem(DRAFT_KEY);
      toast(serverSentence(answer.message));
      location.hash = address;
    } catch (error) {
      fill(problem, notice("bad", serverSentence(error)));
      // Something has changed since it was explained.
      await explain();
    }
  }

  editor.value = attribute ? "" : (sessionStorage.getItem(DRAFT_KEY) ?? "");
  // The next reload or visit must not overwrite what is typed now.
  history.replaceState(null, "", "#/new");
  (editor.value ? Promise.resolve("") : firstDraft(schema, attribute)).then(
    (sql) => {
      if (signal.aborted) return;
      editor.value ||= sql;
      if (attribute) sessionStorage.setItem(DRAFT_KEY, editor.value);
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
 * Without a wish, takes an attribute that a new query can have, and a noisy one first.
 * @param {string | undefined} schema @param {string | undefined} attribute
 * @returns {Promise<string>}
 */
async function firstDraft(schema, attribute) {
  if (schema && attribute) return (await get(path`v1/schemas/${schema}/drafts/${attribute}`)).sql;
  const available = (await loadSchemas()).flatMap(({ name, choices, streams }) =>
    choices.filter((each) => isAvailable(each, streams)).map((each) => ({ name, ...each })),
  );
  const best =
    available.find(isNoisy) ?? available.find(({ allowed }) => allowed.length > 0) ?? available[0];
  return best ? firstDraft(best.name, best.attribute) : "";
}

/**
 * An error, with a way to its place in the text.
 * @param {unknown} error
 * @param {HTMLTextAreaElement} editor
 */
function mistake(error, editor) {
  const place =
    hasCode(error, "invalid_input") && /^query:(\d+):(\d+): (.*)/is.exec(sentence(error));
  if (!place) return notice("bad", serverSentence(error));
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
