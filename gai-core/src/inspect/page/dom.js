// Building the page. Whatever comes from the game becomes a text node, and is never parsed as markup.

import { address } from "./selection.js";

/** @typedef {Node | string | null | false} Child */
/** @typedef {Record<string, string | number>} Attributes */

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** A function that sets the text of an element. @param {string} id */
export function textOf(id) {
  return (/** @type {string} */ text) => show(byId(id), text || null);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function el(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} E
 * @param {E} element @param {Attributes} attributes @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children.filter((child) => child !== null && child !== false));
  return element;
}

/**
 * Makes `children` the contents of `parent` by patching what is there, so that a refresh does not
 * swallow a click or lose the focus. Listeners therefore belong on `parent`.
 *
 * @param {Element} parent @param {Child[]} children
 */
export function show(parent, ...children) {
  patch(parent, el("div", {}, ...children));
}

/** @param {Node} old @param {Node} fresh */
function patch(old, fresh) {
  const wanted = [...fresh.childNodes];
  while (old.childNodes.length > wanted.length) old.lastChild?.remove();
  wanted.forEach((want, index) => {
    const have = old.childNodes[index];
    if (!have) old.appendChild(want);
    else if (have.isEqualNode(want)) return;
    else if (have instanceof Element && want instanceof Element && have.tagName === want.tagName) {
      for (const { name } of [...have.attributes])
        if (!want.hasAttribute(name)) have.removeAttribute(name);
      for (const { name, value } of want.attributes) {
        // The page's policy forbids style attributes, but not styles that a script sets.
        if (name === "style") /** @type {HTMLElement} */ (have).style.cssText = value;
        else have.setAttribute(name, value);
      }
      patch(have, want);
    } else have.replaceWith(want);
  });
}

/** @param {string} text */
export function hint(text) {
  return el("p", { class: "hint" }, text);
}

/** @param {string} cell */
export function cellLink(cell) {
  return el("a", { href: address({ cell }) }, cell);
}

/** Text in which every cell id is a link. @param {string} text */
export function linked(text) {
  return text
    .split(/(\d+:\d+v\d+)/)
    .map((part, index) => (index % 2 ? cellLink(part) : part || null));
}

/** The class that colours a value. @param {string} text */
export function tone(text) {
  return ["true", "false", "null"].includes(text) ? text : "";
}

/** @param {string} text A value as JSON. */
export function json(text) {
  return el("span", { class: `json ${tone(text)}` }, ...linked(text));
}

/** @param {string[]} headings @param {Element[]} rows */
export function table(headings, rows) {
  return el(
    "table",
    {},
    el("tr", {}, ...headings.map((heading) => el("th", {}, heading))),
    ...rows,
  );
}

/** @param {number} number */
export function count(number) {
  return number.toLocaleString("en");
}
