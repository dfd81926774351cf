// The values of the selected cell, the globals, and editing either.

import { get, message, poll, post } from "./api.js";
import { byId, el, hint, json, show, textOf } from "./dom.js";
import { address, selection } from "./selection.js";

/** @typedef {import("./api.js").Value} Value */

/** Each role's heading, and what the page can do to its values. @type {Record<string, string[]>} */
const ROLES = {
  output: ["Results", "pin"],
  input: ["Inputs", "set"],
  internal: ["Internal", "set"],
  link: ["Links", "set"],
  derived: ["Derived", "pin"],
  claim: ["Claims"],
  message: ["Messages"],
  question: ["Questions"],
  part: ["Kept by the engine"],
};

export const refreshCell = poll(
  250,
  async (isCurrent) => {
    const { cell } = selection();
    const found = cell === null ? null : await get("cell", { cell });
    if (!isCurrent()) return;
    show(
      byId("cell-title"),
      cell ?? "No cell is selected",
      found && el("span", { class: "dim" }, ` ${found.type}`),
    );
    if (cell === null) return show(byId("values"), hint("Pick one from the list or the map."));
    if (found === null)
      return show(byId("values"), hint("This cell is gone. The timeline has what was seen of it."));
    const groups = Object.entries(ROLES).flatMap(([role, [heading, action]]) => {
      const rows = found.values
        .filter((value) => value.role === role)
        .flatMap((value) => valueRows(cell, value, action));
      return rows.length ? [el("h3", { class: role }, heading), ...rows] : [];
    });
    const actions = found.actions.map((name) => row(cell, name, ""));
    show(byId("values"), ...groups, actions.length > 0 && el("h3", {}, "Actions"), ...actions);
  },
  textOf("cell-error"),
);

export async function refreshGlobals() {
  const rows = (await get("globals")).map((value) =>
    el(
      "div",
      { class: "value", "data-row": value.name },
      el("span", { title: value.type }, value.name),
      json(value.text),
      !value.text.endsWith("…") && button("edit", "global", "", value),
    ),
  );
  show(
    byId("globals"),
    el("h3", { class: "global" }, "Globals"),
    ...rows,
    !rows.length && hint("The rules have none."),
  );
}

/** @param {string} cell @param {string} name @param {string} type @param {import("./dom.js").Child[]} rest */
function row(cell, name, type, ...rest) {
  const link = el("a", { href: address({ cell, name }), title: type }, name);
  return el(
    "div",
    { class: name === selection().name ? "value chosen" : "value", "data-row": name },
    link,
    ...rest,
  );
}

/** A value, and its deadline if it has one. @param {string} cell @param {Value} value @param {string=} action */
function valueRows(cell, value, action) {
  const shown = json(value.gist ?? value.text);
  if (value.pinned) shown.append(el("span", { class: "pinned" }, " pinned"));
  const edit = value.pinned
    ? button("unpin", "unpin", cell, value)
    : action !== undefined && button(action === "set" ? "edit" : action, action, cell, value);
  const rows = [row(cell, value.name, value.type, shown, edit)];
  if (value.timestamp != null) {
    const deadline = {
      ...value,
      name: `${value.name}$timestamp`,
      text: value.timestamp,
      type: "milliseconds of game time, or null",
    };
    rows.push(
      el(
        "div",
        { class: "value deadline", "data-row": deadline.name },
        el("span", {}, deadline.name),
        el(
          "span",
          { class: "json", title: `${value.timestamp} ms` },
          `${value.left?.toFixed(1)} s left`,
        ),
        action === "set" && button("edit", action, cell, deadline),
      ),
    );
  }
  return rows;
}

/** @param {string} label @param {string} action @param {string} cell @param {Value} value */
function button(label, action, cell, { name, type, text }) {
  const data = {
    "data-action": action,
    "data-cell": cell,
    "data-name": name,
    "data-type": type,
    "data-text": text,
  };
  return el("button", { class: "small", "aria-label": `${label} ${name}`, ...data }, label);
}

const editor = /** @type {HTMLDialogElement} */ (byId("editor"));
const field = /** @type {HTMLTextAreaElement} */ (byId("editor-json"));
/** @type {import("./api.js").Parameters} */
let edited = {};

/** @param {Event} click */
function beginEdit({ target }) {
  if (!(target instanceof HTMLButtonElement)) return;
  const { action, cell, name, type, text = "" } = target.dataset;
  edited = { action, cell, name };
  if (action === "unpin") {
    post("edit", edited).then(refreshCell, (error) => textOf("cell-error")(message(error)));
    return;
  }
  textOf("editor-title")(cell ? `${name} of ${cell}` : `${name}`);
  textOf("editor-hint")(`JSON for ${type}`);
  textOf("editor-apply")(action === "pin" ? "Pin" : "Set");
  textOf("editor-error")("");
  field.value = text.endsWith("…") ? "" : text;
  editor.showModal();
  field.select();
}

async function applyEdit() {
  try {
    await post("edit", { ...edited, json: field.value });
    editor.close();
    refreshCell();
  } catch (error) {
    textOf("editor-error")(message(error));
  }
}

byId("values").addEventListener("click", beginEdit);
byId("globals").addEventListener("click", beginEdit);
byId("editor-apply").addEventListener("click", applyEdit);
byId("editor-cancel").addEventListener("click", () => editor.close());
field.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  applyEdit();
});
