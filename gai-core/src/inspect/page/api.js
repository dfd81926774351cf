// Talking to the engine. Ids and iterations are strings, and values are JSON text, so that no
// number is ever rounded. A text that was cut short ends in "…".

/**
 * @typedef {{state: "running" | "paused" | "stalled" | "gone", paused: boolean, iteration: string,
 *   now: number, cells: number, faults: number}} Status
 * @typedef {{kind: string, name: string, cell: string | null, cause: string, count: number}} Fault
 * @typedef {{total: number, page: number, pages: number,
 *   rows: {cell: string, type: string, values: string[]}[]}} Cells
 * @typedef {[cell: string, x: number, y: number, type: number, matches: boolean]} Dot
 * @typedef {{placed: number, inView: number, bounds: number[], axes: string, types: string[],
 *   dots: Dot[]}} Places
 * @typedef {{name: string, role: string, type: string, text: string, gist?: string,
 *   pinned?: boolean, timestamp?: string | null, left?: number | null}} Value
 * @typedef {{type: string, values: Value[], actions: string[]}} Cell
 * @typedef {{cell: string | null, name: string, text: string, reason: string, reads: Why[],
 *   moreReads: number}} Why
 * @typedef {{iteration: string, at: number | null, text: string}} Change
 * @typedef {{now: number, rows: {name: string, changes: Change[]}[]}} Timeline
 * @typedef {{name: string, role: string, types: string[], runs: number, skips: number,
 *   timedRuns: number, seconds: number, reads: {name: string, role: string}[]}} Fn
 * @typedef {{status: Status, faults: Fault[], cells: Cells, map: Places, cell: Cell | null,
 *   globals: Value[], why: Why, timeline: Timeline, functions: Fn[]}} Answers
 * @typedef {Record<string, string | number | null | undefined>} Parameters
 */

/** The query string of those parameters that have a value. @param {Parameters} parameters */
export function query(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value != null);
  return new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
}

/**
 * @template {keyof Answers} Route
 * @param {Route} route
 * @param {Parameters} parameters
 * @returns {Promise<Answers[Route]>}
 */
export function get(route, parameters = {}) {
  return send(`${route}?${query(parameters)}`, {});
}

/** @param {"control" | "edit"} route @param {Parameters} body */
export function post(route, body) {
  const headers = { "Content-Type": "application/json" };
  return send(route, { method: "POST", headers, body: JSON.stringify(body) });
}

/** @param {string} path @param {RequestInit} options */
async function send(path, options) {
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("The game cannot be reached.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @param {unknown} error */
export function message(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Keeps a part of the page up to date, with one request at a time, and none while it is hidden.
 * Returns a function that refreshes it now.
 *
 * @param {number} millis The pause between requests.
 * @param {(isCurrent: () => boolean) => Promise<void>} refresh It should drop an answer that is no
 *   longer current.
 * @param {(problem: string) => void} report Gets "" when all is well.
 */
export function poll(millis, refresh, report) {
  let version = 0;
  let wake = () => {};
  queueMicrotask(async () => {
    for (;;) {
      const begun = version;
      const isCurrent = () => version === begun;
      if (!document.hidden) {
        const problem = await refresh(isCurrent).then(() => "", message);
        if (isCurrent()) report(problem);
      }
      if (!isCurrent()) continue;
      await new Promise((done) => {
        wake = () => done(null);
        setTimeout(wake, millis);
      });
    }
  });
  return () => {
    version += 1;
    wake();
  };
}
