// The tree of reasons for the selected value.

import { get, poll } from "./api.js";
import { byId, cellLink, el, hint, json, linked, show, textOf } from "./dom.js";
import { address, selection } from "./selection.js";

export const refreshWhy = poll(
  500,
  async (isCurrent) => {
    const { cell, name, at } = selection();
    if (cell === null || name === null) {
      textOf("why-title")("Why");
      return show(
        byId("why"),
        hint("Click the name of one of a cell's values, or a stretch of its timeline."),
      );
    }
    const then =
      at === null
        ? []
        : [
            el("span", { class: "dim" }, ` after iteration ${at} · `),
            el("a", { href: address({ cell, name }) }, "now"),
          ];
    show(byId("why-title"), `Why ${name}`, ...then);
    const why = await get("why", { cell, name, at }).catch((error) => {
      if (isCurrent()) show(byId("why"));
      throw error;
    });
    if (isCurrent()) show(byId("why"), el("ul", {}, branch(why, cell)));
  },
  textOf("why-error"),
);

/** @param {import("./api.js").Why} why @param {string | null} parent @returns {Element} */
function branch({ cell, name, text, reason, reads, moreReads }, parent) {
  const owner = cell !== null && cell !== parent ? [cellLink(cell), "'s "] : [];
  const label =
    cell === null
      ? el("b", {}, name)
      : el("a", { href: address({ cell, name }) }, el("b", {}, name));
  const because = reads.length ? ", because it read" : "";
  const more = moreReads > 0 && el("li", { class: "dim" }, `and ${moreReads} more`);
  return el(
    "li",
    {},
    ...owner,
    label,
    " = ",
    json(text),
    " ",
    el("span", { class: "dim" }, ...linked(toMillis(reason) + because)),
    reads.length > 0 && el("ul", {}, ...reads.map((read) => branch(read, cell)), more),
  );
}

/** Cuts off the nanoseconds that a wall clock gives to times. @param {string} reason */
function toMillis(reason) {
  return reason.replace(/( at \d+\.\d{3})\d+ s/g, "$1 s");
}
