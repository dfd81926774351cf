// The searchable list of cells.

import { get, poll } from "./api.js";
import { byId, count, el, hint, show, textOf } from "./dom.js";
import { address, selection } from "./selection.js";

export const search = /** @type {HTMLInputElement} */ (byId("search"));
let page = 0;

export const refreshList = poll(
  700,
  async (isCurrent) => {
    const found = await get("cells", { q: search.value, page });
    if (!isCurrent()) return;
    page = found.page;
    const chosen = selection().cell;
    const rows = found.rows.map(({ cell, type, values }) =>
      el(
        "a",
        { href: address({ cell }), class: cell === chosen ? "chosen" : "" },
        el("div", {}, el("b", {}, cell), " ", type),
        el("div", { class: "json dim", title: values.join("\n") }, values.join(" ")),
      ),
    );
    show(byId("cells"), ...rows, rows.length === 0 && hint("No cell matches."));
    const pages = found.pages > 1 ? ` · ${count(page + 1)}/${count(found.pages)}` : "";
    textOf("found")(`${count(found.total)} found${pages}`);
    byId("previous").toggleAttribute("disabled", page === 0);
    byId("next").toggleAttribute("disabled", page + 1 === found.pages);
  },
  textOf("list-error"),
);

/** @param {number} wanted */
function turnTo(wanted) {
  page = Math.max(0, wanted);
  byId("cells").scrollTop = 0;
  refreshList();
}

search.addEventListener("input", () => turnTo(0));
byId("previous").addEventListener("click", () => turnTo(page - 1));
byId("next").addEventListener("click", () => turnTo(page + 1));
