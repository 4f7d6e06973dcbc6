// Form fields that say what is wrong beside themselves.

import { fill, h, named } from "../common/dom.js";
import { field } from "../common/widgets.js";

/** @typedef {{element: HTMLElement, control: HTMLElement, mistake: HTMLElement}} Field */

let fields = 0;

/** @param {string} type @param {Record<string, string | boolean>} [attributes] */
export const input = (type, attributes) => h("input", { type, autocomplete: "off", ...attributes });

/** @param {string} label @param {HTMLElement} control @param {string} [hint] @returns {Field} */
export function labelled(label, control, hint) {
  control.id = `field-${++fields}`;
  const caption = h("label", { for: control.id }, label);
  const { notes, mistake } = notesFor(control, hint);
  return { element: h("div", { class: "entry" }, caption, notes, control), control, mistake };
}

/**
 * A box to tick for each value.
 * @template Value
 * @param {string} legend @param {(value: Value) => string} spell
 */
export function tickList(legend, spell) {
  /** @type {Map<Value, HTMLInputElement>} */
  let boxes = new Map();
  const options = h("div", { class: "ticks" });
  const element = h("fieldset", { class: "entry", tabindex: -1 }, h("legend", {}, legend));
  const { notes, mistake } = notesFor(element);
  element.append(notes, options);
  const picked = () => [...boxes].filter(([, box]) => box.checked).map(([value]) => value);

  /** @param {Value[]} values @param {Value[]} [ticked] */
  function offer(values, ticked = picked()) {
    boxes = new Map(
      values.map((value) => [value, input("checkbox", { checked: ticked.includes(value) })]),
    );
    fill(
      options,
      [...boxes].map(([value, box]) =>
        h("label", { class: "option" }, box, h("strong", {}, named(spell(value)))),
      ),
    );
  }
  return { element, control: element, mistake, offer, picked };
}

/** Shows a mistake, or with no text takes it away. @param {Field} field @param {string} [text] */
export function mark({ control, mistake }, text) {
  fill(mistake, text);
  control.setAttribute("aria-invalid", String(text !== undefined));
}

/** Takes the owner to a field and its mistake, which a phone may have out of sight. @param {Field} field */
export function goTo({ element, control }) {
  control.focus({ preventScroll: true });
  element.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLElement} control @param {string} [hint] */
function notesFor(control, hint) {
  const mistake = h("p", { class: "mistake" });
  const notes = h(
    "div",
    { id: `notes-${++fields}`, class: "small" },
    hint && h("p", { class: "muted" }, hint),
    mistake,
  );
  control.setAttribute("aria-describedby", notes.id);
  return { notes, mistake };
}

/**
 * Nothing, if there are no values to pick from.
 * @template Value
 * @param {string} label @param {Value[]} values @param {Value} selected
 * @param {(value: Value) => string} spell @param {(value: Value) => void} onPick
 */
export function select(label, values, selected, spell, onPick) {
  if (values.length === 0) return null;
  const control = h(
    "select",
    { onchange: (event) => onPick(values[event.target.selectedIndex]) },
    values.map((value) => h("option", { selected: value === selected }, spell(value))),
  );
  return field(label, control);
}
