// The map: drag to pan, turn the wheel to zoom, click to select.

import { get } from "./api.js";
import { byId, count, el, show } from "./dom.js";
import { search } from "./list.js";
import { select, selection } from "./selection.js";

const COLOURS = ["#f0b45a", "#6cb6ff", "#6fd08c", "#f08fc0", "#c39bff", "#5ed3d0", "#ff8078"];
/** In pixels: the margin around a fitted map, how near a click must be, and how far a drag goes. */
const [MARGIN, REACH, DRAG] = [44, 14, 4];
const MOST_LABELS = 30;
/** The height of a label, in pixels. */
const LINE = 12;

const canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
/** @type {import("./api.js").Dot[]} */
let dots = [];
/** The place in the middle of the canvas, and pixels for each unit. */
let view = { x: 0, y: 0, scale: 1 };
/** Until the user moves the view, it grows to hold all that has been seen. @type {number[] | null} */
let fitted = [];

/** @param {() => boolean} isCurrent */
export async function refreshMap(isCurrent) {
  const [left, top] = toWorld(0, 0);
  const [right, bottom] = toWorld(canvas.clientWidth, canvas.clientHeight);
  const edges = fitted ? {} : { left, top, right, bottom };
  const map = await get("map", { q: search.value, selected: selection().cell, ...edges });
  if (!isCurrent()) return;
  dots = map.dots;
  if (fitted && map.placed > 0) fit(map.bounds, fitted);
  const keys = [...new Set(dots.map((dot) => dot[3]))]
    .sort((a, b) => a - b)
    .map((type) => {
      const key = el("span", {}, `● ${map.types[type]}`);
      key.style.color = colour(type);
      return key;
    });
  const thinned = dots.length < map.inView ? `${count(dots.length)} of ` : "";
  const note =
    map.placed === 0
      ? "No cell has a position. The map uses that of Rules::spatial, or a value called pos or position."
      : `${thinned}${count(map.inView)} in view · ${map.axes}`;
  show(byId("legend"), ...keys, el("span", { class: "dim" }, note));
  draw();
}

/** @param {number[]} bounds @param {number[]} earlier */
function fit(bounds, earlier) {
  fitted = bounds.map((edge, side) =>
    (side < 2 ? Math.min : Math.max)(edge, earlier[side] ?? edge),
  );
  const [left, top, right, bottom] = fitted;
  const room = (/** @type {number} */ pixels) => Math.max(1, pixels - 2 * MARGIN);
  const scale = Math.min(
    room(canvas.clientWidth) / (right - left),
    room(canvas.clientHeight) / (bottom - top),
  );
  view = {
    x: (left + right) / 2,
    y: (top + bottom) / 2,
    scale: Number.isFinite(scale) ? scale : 20,
  };
}

/** @param {number} type */
function colour(type) {
  return COLOURS[type % COLOURS.length];
}

/** @param {number} x @param {number} y */
function toWorld(x, y) {
  return [
    view.x + (x - canvas.clientWidth / 2) / view.scale,
    view.y + (y - canvas.clientHeight / 2) / view.scale,
  ];
}

/** @param {number} x @param {number} y */
function toScreen(x, y) {
  return [
    (x - view.x) * view.scale + canvas.clientWidth / 2,
    (y - view.y) * view.scale + canvas.clientHeight / 2,
  ];
}

function draw() {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  drawGrid(pen);
  const [chosen, radius] = [selection().cell, dots.length > 500 ? 2 : 5];
  for (const [cell, worldX, worldY, type, matches] of dots) {
    const [x, y] = toScreen(worldX, worldY);
    pen.globalAlpha = opacity(matches || cell === chosen);
    pen.fillStyle = colour(type);
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
    if (cell !== chosen) continue;
    pen.strokeStyle = "#fff";
    pen.beginPath();
    pen.arc(x, y, radius + 4, 0, 2 * Math.PI);
    pen.stroke();
  }
  drawLabels(pen, radius + 7);
}

/**
 * The selected cell's label comes first, and one that would cover another is left out.
 * @param {CanvasRenderingContext2D} pen @param {number} gap
 */
function drawLabels(pen, gap) {
  const chosen = selection().cell;
  const others = dots.length <= MOST_LABELS ? dots.filter(([cell]) => cell !== chosen) : [];
  const labelled = [...dots.filter(([cell]) => cell === chosen), ...others];
  /** @type {{left: number, right: number, y: number}[]} */
  const drawn = [];
  for (const [cell, worldX, worldY, , matches] of labelled) {
    const [x, y] = toScreen(worldX, worldY);
    const [left, right] = [x + gap, x + gap + pen.measureText(cell).width];
    if (drawn.some((it) => it.left < right && left < it.right && Math.abs(it.y - y) < LINE)) continue;
    drawn.push({ left, right, y });
    pen.globalAlpha = opacity(matches || cell === chosen);
    pen.fillStyle = cell === chosen ? "#fff" : "#909bab";
    pen.fillText(cell, left, y + 4);
  }
}

/** @param {boolean} isWanted */
function opacity(isWanted) {
  return isWanted ? 1 : 0.22;
}

/** @param {CanvasRenderingContext2D} pen */
function drawGrid(pen) {
  const power = 10 ** Math.floor(Math.log10(70 / view.scale));
  const step = power * ([1, 2, 5].find((times) => times * power * view.scale >= 70) ?? 10);
  const firsts = toWorld(0, 0).map((edge) => Math.ceil(edge / step));
  const lines = Math.max(canvas.clientWidth, canvas.clientHeight) / (step * view.scale);
  for (let line = 0; line < lines; line++) {
    const [worldX, worldY] = firsts.map((first) => Number(((first + line) * step).toPrecision(12)));
    const [x, y] = toScreen(worldX, worldY).map(Math.round);
    pen.fillStyle = "#20252d";
    pen.fillRect(x, 0, 1, canvas.clientHeight);
    pen.fillRect(0, y, canvas.clientWidth, 1);
    pen.fillStyle = "#5b6575";
    pen.fillText(String(worldX), x + 4, 12);
    if (y > 30) pen.fillText(String(worldY), 4, y - 4);
  }
}

/** @param {MouseEvent} click */
function selectNearest(click) {
  const distances = dots.map(([, worldX, worldY]) => {
    const [x, y] = toScreen(worldX, worldY);
    return Math.hypot(x - click.offsetX, y - click.offsetY);
  });
  const least = Math.min(...distances);
  if (least <= REACH) select({ cell: dots[distances.indexOf(least)][0] });
}

/** @type {{x: number, y: number, isDrag: boolean} | null} */
let press = null;

canvas.addEventListener("pointerdown", (event) => {
  press = { x: event.clientX, y: event.clientY, isDrag: false };
  canvas.setPointerCapture(event.pointerId);
});
canvas.addEventListener("pointermove", (event) => {
  if (!press) return;
  const [dx, dy] = [event.clientX - press.x, event.clientY - press.y];
  if (!press.isDrag && Math.hypot(dx, dy) < DRAG) return;
  press = { x: event.clientX, y: event.clientY, isDrag: true };
  view = { x: view.x - dx / view.scale, y: view.y - dy / view.scale, scale: view.scale };
  fitted = null;
  draw();
});
canvas.addEventListener("pointerup", (event) => {
  if (press && !press.isDrag) selectNearest(event);
  press = null;
});
canvas.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    // The place under the pointer stays there.
    const [x, y] = toWorld(event.offsetX, event.offsetY);
    const shrink = Math.exp(
      event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 400 : 12),
    );
    view = {
      x: x + (view.x - x) * shrink,
      y: y + (view.y - y) * shrink,
      scale: view.scale / shrink,
    };
    fitted = null;
    draw();
  },
  { passive: false },
);
byId("fit").addEventListener("click", () => (fitted = []));
new ResizeObserver(draw).observe(canvas);
