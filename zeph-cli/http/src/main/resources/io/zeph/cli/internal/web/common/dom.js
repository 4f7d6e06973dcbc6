// Builds elements. A string always becomes text, never markup.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Child | Child[]} Content */
/** @typedef {string | number | boolean | undefined | ((event: any) => unknown)} Value */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, Value>} [attributes]
 *   a function listens, as in `onclick`; false and undefined are left out
 * @param {...Content} content
 */
export function h(tag, attributes = {}, ...content) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name.replace(/^on/, ""), value);
    } else if (value !== false && value !== undefined) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  element.append(...nodes(content));
  return element;
}

/**
 * Replaces an element's content. If that held the focus, it passes to the new element with the
 * same `data-key`, so that an update does not throw a keyboard user back to the top. A
 * `details` whose summary has a key stays open likewise.
 * @param {Element} parent
 * @param {...Content} content
 */
export function fill(parent, ...content) {
  const focused = document.activeElement;
  const key = parent.contains(focused) && focused?.getAttribute("data-key");
  const summaries = (/** @type {string} */ state) => [
    ...parent.querySelectorAll(`details${state} > summary[data-key]`),
  ];
  const open = summaries("[open]").map((each) => each.getAttribute("data-key"));
  parent.replaceChildren(...nodes(content));
  for (const each of open.length > 0 ? summaries("") : []) {
    if (open.includes(each.getAttribute("data-key"))) each.parentElement?.setAttribute("open", "");
  }
  const successor = key && parent.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/**
 * A name that somebody else chose, kept from reordering the text around it.
 * @param {string} text
 */
export const named = (text) => h("bdi", {}, text);

/** @param {Content[]} content */
function nodes(content) {
  return content
    .flat()
    .flatMap((child) =>
      child instanceof Node ? [child] : child || child === 0 ? [new Text(String(child))] : [],
    );
}
