// A lane for each of the selected cell's values, with a stretch for each thing that it has been.

import { get } from "./api.js";
import { byId, el, hint, show, tone } from "./dom.js";
import { address, selection } from "./selection.js";

/** The most and the least game time that it spans, in seconds. */
const [LONGEST, SHORTEST] = [60, 1];
/** How many changes of a value the engine keeps. */
const REMEMBERED = 256;

/** @param {() => boolean} isCurrent */
export async function refreshTimeline(isCurrent) {
  const { cell } = selection();
  if (cell === null)
    return show(byId("timeline"), hint("Select a cell. Its timeline starts then."));
  const { now, rows } = await get("timeline", { cell });
  if (!isCurrent()) return;
  if (rows.length === 0) return show(byId("timeline"), hint("Nothing was seen of this cell."));
  const times = rows.flatMap(({ changes }) => changes.map(({ at }) => at ?? now));
  const first = times.reduce((a, b) => Math.min(a, b), now);
  // With room at both ends, for what was before the first change and what came of the last.
  const span = Math.min(Math.max(now - first, SHORTEST), LONGEST);
  const [start, end] = [now - span * 1.08, now + span * 0.08];
  const percent = (/** @type {number} */ time) => (Math.max(0, time - start) / (end - start)) * 100;

  const lanes = rows.map(({ name, changes }) => {
    // Unless changes have been forgotten, the first is what the cell had when the watch began.
    const edges = [...changes.map(({ at }) => at ?? start), end].map(percent);
    if (changes.length < REMEMBERED) edges[0] = 0;
    const stretches = changes.map((change, index) =>
      stretch(cell, name, change, edges[index], edges[index + 1]),
    );
    return el(
      "div",
      { class: "lane", "data-row": name },
      el("span", { title: name }, name),
      el("div", { class: "track" }, ...stretches),
    );
  });
  const marks = [0, 0.25, 0.5, 0.75, 1].map((part) => start + (end - start) * part);
  const axis = el(
    "div",
    { class: "axis dim" },
    ...marks.map((time) => el("span", {}, time < 0 ? "" : `${time.toFixed(1)} s`)),
  );
  show(byId("timeline"), el("div", { class: "lane" }, el("span"), axis), ...lanes);
}

/**
 * @param {string} cell @param {string} name @param {import("./api.js").Change} change
 * @param {number} left @param {number} right Its edges, in percent.
 */
function stretch(cell, name, { iteration, at, text }, left, right) {
  if (right === 0) return null;
  const isChosen = selection().name === name && selection().at === iteration;
  const link = el(
    "a",
    {
      href: address({ cell, name, at: iteration }),
      class: `${tone(text)} ${isChosen ? "chosen" : ""}`,
      title: `${text}\n${at === null ? "when the watch began" : `from ${at.toFixed(2)} s`}`,
    },
    right - left > 3 && text,
  );
  link.style.left = `${left}%`;
  link.style.width = `${right - left}%`;
  return link;
}
