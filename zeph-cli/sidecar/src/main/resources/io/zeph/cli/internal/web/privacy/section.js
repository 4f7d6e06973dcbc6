// What a section of the page is, and the pieces that sections share.

import { h } from "../common/dom.js";
import { live } from "../common/live.js";

/** @typedef {import("../common/dom.js").Content} Content */

/**
 * @typedef {object} Owner
 * @property {string} name
 * @property {string} url the owner's path in the API
 * @property {AbortSignal} signal aborts when the visit ends
 * @property {() => Promise<Stream[]>} streams
 * @property {() => Promise<unknown>} refresh loads every section again, as after a change
 * @property {(farewell: HTMLElement) => void} leave ends the visit
 */

/**
 * A part of the page. It is loaded every few seconds, and gets its loading and error states for
 * free. Give each button a `data-key`, so that it keeps the focus when the data changes.
 * @template Data
 * @typedef {object} Section
 * @property {string} id
 * @property {string} title
 * @property {string} [intro]
 * @property {(owner: Owner) => Promise<Data>} load
 * @property {(data: Data, owner: Owner) => Content} render
 * @property {(data: Data) => boolean} [appears] for a section that is hidden otherwise
 */

/**
 * @typedef {object} Stream
 * @property {string} id
 * @property {string} url its path in the API
 * @property {Record<string, string>} metadata
 * @property {{from: string, raw_attributes: string[], reporting?: Reporting}[]} devices
 * @property {boolean} needs_new_credentials
 * @property {{subject: string, reason: string, at: string}[]} rejections
 * @property {boolean} suspended
 * @property {import("./query-wording.js").FormerQuery[]} former_queries
 */

/**
 * @typedef {object} Reporting
 * @property {string} light_server
 * @property {{attribute: string, kind: string}[]} choices
 */

const REFRESH_MILLIS = 5000;

/** @param {Section<any>} section @param {Owner} owner */
export function showSection(section, owner) {
  const { element, refresh } = live({
    load: () => section.load(owner),
    render(data) {
      whole.hidden = section.appears?.(data) === false;
      return section.render(data, owner);
    },
    every: REFRESH_MILLIS,
    signal: owner.signal,
  });
  const titleId = `${section.id}-title`;
  const heading = h(
    "header",
    {},
    h("h2", { id: titleId }, section.title),
    section.intro && h("p", { class: "muted" }, section.intro),
  );
  const attributes = { id: section.id, class: "stack", "aria-labelledby": titleId };
  const whole = h("section", attributes, heading, element);
  whole.hidden = section.appears !== undefined;
  return { element: whole, refresh };
}

/**
 * Loads something for each of the owner's streams.
 * @template Data
 * @param {Owner} owner @param {(stream: Stream) => Promise<Data>} load
 */
export const forEachStream = async (owner, load) => Promise.all((await owner.streams()).map(load));

/** @param {...Content} rows made by {@link item} */
export const items = (...rows) => h("ul", { class: "card items" }, ...rows);

/** @param {Content} title @param {Content} text @param {Content} [aside] a button or a badge */
export const item = (title, text, aside) =>
  h("li", { class: "item" }, h("div", {}, h("h3", {}, title), text), aside);

/** @param {...Content} content */
export const detail = (...content) => h("p", { class: "muted small" }, ...content);

/** @param {...string} points */
export const bullets = (...points) =>
  h(
    "ul",
    {},
    points.map((point) => h("li", {}, point)),
  );

/** Content behind a line to tap. @param {string} key @param {string} label @param {...Content} content */
export const folded = (key, label, ...content) =>
  h("details", {}, h("summary", { "data-key": key }, label), ...content);
