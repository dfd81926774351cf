// Which function reads what, and what each costs.

import { get } from "./api.js";
import { byId, count, el, hint, show, svg, table } from "./dom.js";

/** @typedef {import("./api.js").Fn} Fn */
/** @typedef {{name: string, role: string, column: number, x: number, y: number, width: number}} Box */

/** In pixels. */
const [ROW, HEIGHT, GAP, MARGIN, LETTER] = [27, 20, 32, 12, 6.6];
const MOST_LETTERS = 26;

/** @type {Fn[]} */
let functions = [];
/** The name under the pointer. @type {string | null} */
let pointed = null;

export async function refreshFunctions() {
  functions = await get("functions");
  drawGraph();
  const costliestFirst = [...functions].sort((a, b) => b.seconds - a.seconds);
  const rows = costliestFirst.map(({ name, role, types, runs, skips, timedRuns, seconds }) =>
    el(
      "tr",
      { "data-row": name },
      el("td", { class: `name wraps ${role}` }, name),
      el("td", { class: "dim wraps" }, types.join(", ")),
      ...[
        count(runs),
        count(skips),
        duration(seconds),
        timedRuns ? duration(seconds / timedRuns) : "–",
      ].map((text) => el("td", {}, text)),
    ),
  );
  show(
    byId("costs"),
    table(["Function", "Cell types", "Runs", "Skips", "Time", "Per run"], rows),
    hint(
      "Times are counted from when the inspector started. Point at a box to see what it reads and what reads it.",
    ),
  );
}

/** @param {number} seconds */
function duration(seconds) {
  const [size, unit] =
    seconds >= 1
      ? [1, "s"]
      : seconds >= 1e-3
        ? [1e-3, "ms"]
        : seconds >= 1e-6
          ? [1e-6, "µs"]
          : [1e-9, "ns"];
  return `${(seconds / size).toFixed(1)} ${unit}`;
}

/** Puts each function in the column after the last of the earlier ones that it reads. */
function layOut() {
  /** @type {Map<string, Box>} */
  const boxes = new Map();
  const add = (/** @type {{name: string, role: string}} */ { name, role }, column = 0) =>
    boxes.has(name) || boxes.set(name, { name, role, column, x: 0, y: 0, width: 0 });
  const isFunction = new Set(functions.map(({ name }) => name));
  for (const each of functions) {
    for (const read of each.reads) if (!isFunction.has(read.name)) add(read);
    add(each, 1 + Math.max(0, ...each.reads.map(({ name }) => boxes.get(name)?.column ?? 0)));
  }
  const middleOfReads = (/** @type {Box} */ box) => {
    const reads = functions.filter(({ name }) => name === box.name).flatMap(({ reads }) => reads);
    const placed = reads.map(({ name }) => boxes.get(name)?.y ?? 0).filter((y) => y > 0);
    return placed.reduce((sum, y) => sum + y, 0) / Math.max(1, placed.length);
  };
  let x = MARGIN;
  for (let column = 0; column <= functions.length; column++) {
    const members = [...boxes.values()].filter((box) => box.column === column);
    if (members.length === 0) continue;
    const width =
      14 + LETTER * Math.min(MOST_LETTERS, Math.max(...members.map(({ name }) => name.length)));
    // As near as there is room to the middle of what it reads, which keeps the lines apart.
    let free = MARGIN;
    for (const { box, wish } of members
      .map((box) => ({ box, wish: middleOfReads(box) }))
      .sort((a, b) => a.wish - b.wish)) {
      Object.assign(box, { x, y: Math.max(free, wish), width });
      free = box.y + ROW;
    }
    x += width + GAP;
  }
  return {
    boxes,
    width: Math.max(0, x - GAP + MARGIN),
    height: Math.max(0, ...[...boxes.values()].map(({ y }) => y)) + ROW + MARGIN,
  };
}

function drawGraph() {
  const { boxes, width, height } = layOut();
  const box = (/** @type {string} */ name) => /** @type {Box} */ (boxes.get(name));
  const edges = functions.flatMap(({ name, reads }) =>
    reads.filter((read) => read.name !== name).map((read) => [box(read.name), box(name)]),
  );
  const isLit = (/** @type {Box[]} */ edge) => edge.some(({ name }) => name === pointed);
  const near = new Set(edges.filter(isLit).flat());

  const paths = edges.map((edge) => {
    const [from, to] = edge;
    const [x1, y1, x2, y2] = [from.x + from.width, from.y + HEIGHT / 2, to.x, to.y + HEIGHT / 2];
    return svg(
      "path",
      {
        d: `M${x1} ${y1}C${x1 + GAP} ${y1} ${x2 - GAP} ${y2} ${x2} ${y2}`,
        class: pointed === null ? "" : isLit(edge) ? "lit" : "faded",
        // What a later function left in the iteration before.
        "stroke-dasharray": from.column < to.column ? "none" : "4 3",
      },
      svg("title", {}, `${to.name} reads ${from.name}`),
    );
  });
  const nodes = [...boxes.values()].map((node) => {
    const { name, role, x, y, width } = node;
    const isFaded = pointed !== null && name !== pointed && !near.has(node);
    return svg(
      "g",
      { class: `${role} ${isFaded ? "faded" : ""}`, "data-name": name },
      svg("title", {}, `${name} (${role})`),
      svg("rect", { x, y, width, height: HEIGHT, rx: node.column === 0 ? HEIGHT / 2 : 3 }),
      svg(
        "text",
        { x: x + 7, y: y + 14 },
        name.length > MOST_LETTERS ? `${name.slice(0, MOST_LETTERS - 1)}…` : name,
      ),
    );
  });
  const picture = svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}` },
    ...paths,
    ...nodes,
  );
  // It shrinks to fit for as long as it can be read, and then scrolls.
  picture.style.minWidth = `${width * 0.7}px`;
  show(byId("graph"), picture);
}

/** @param {EventTarget | null} target */
function pointAt(target) {
  pointed =
    target instanceof Element ? (target.closest("g")?.getAttribute("data-name") ?? null) : null;
  drawGraph();
}

byId("graph").addEventListener("pointerover", ({ target }) => pointAt(target));
byId("graph").addEventListener("pointerleave", () => pointAt(null));
