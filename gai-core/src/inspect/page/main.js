// The header and the tabs, and what refreshes when.

import { get, message, poll, post } from "./api.js";
import { byId, count, textOf } from "./dom.js";
import { refreshFaults } from "./faults.js";
import { refreshFunctions } from "./functions.js";
import { refreshList, search } from "./list.js";
import { refreshMap } from "./map.js";
import { select, selection } from "./selection.js";
import { refreshTimeline } from "./timeline.js";
import { refreshCell, refreshGlobals } from "./values.js";
import { refreshWhy } from "./why.js";

/** @type {Map<string, (isCurrent: () => boolean) => Promise<void>>} */
const TABS = new Map(
  Object.entries({
    map: refreshMap,
    timeline: refreshTimeline,
    functions: refreshFunctions,
    globals: refreshGlobals,
    faults: refreshFaults,
  }),
);

/** The other tabs need the room, until a value is clicked. */
const TABS_WITH_WHY = ["map", "timeline"];

const NOTICES = {
  running: "",
  paused: "",
  stalled: "The game is not stepping the engine. This is the last that was seen of it.",
  gone: "The engine is gone, or another inspector has taken over.",
};

let isPaused = false;

/** @param {string} state @param {string} notice */
function showState(state, notice) {
  textOf("state")(state);
  byId("state").className = `badge ${state}`;
  textOf("notice")(notice);
}

const refreshStatus = poll(
  250,
  async (isCurrent) => {
    const status = await get("status");
    if (!isCurrent()) return;
    isPaused = status.paused;
    showState(status.state, NOTICES[status.state]);
    textOf("pause")(isPaused ? "Resume" : "Pause");
    textOf("clock")(
      `iteration ${status.iteration} · ${status.now.toFixed(2)} s · ${count(status.cells)} cells`,
    );
    textOf("fault-count")(status.faults ? count(status.faults) : "");
  },
  (problem) => problem && showState("offline", problem),
);

const refreshTab = poll(
  300,
  async (isCurrent) => TABS.get(selection().tab)?.(isCurrent),
  textOf("tab-error"),
);

function refreshAll() {
  for (const tab of TABS.keys()) {
    byId(tab).hidden = tab !== selection().tab;
    byId(`tab-${tab}`).classList.toggle("chosen", tab === selection().tab);
  }
  byId("explanation").hidden =
    selection().name === null && !TABS_WITH_WHY.includes(selection().tab);
  for (const refresh of [refreshStatus, refreshList, refreshTab, refreshCell, refreshWhy])
    refresh();
}

/** @param {string} action */
function control(action) {
  post("control", { action }).then(refreshAll, (error) => showState("offline", message(error)));
}

for (const tab of TABS.keys())
  byId(`tab-${tab}`).addEventListener("click", () =>
    select(TABS_WITH_WHY.includes(tab) ? { ...selection(), tab } : { cell: selection().cell, tab }),
  );
byId("pause").addEventListener("click", () => control(isPaused ? "resume" : "pause"));
byId("step").addEventListener("click", () => control("step"));
byId("fit").addEventListener("click", refreshTab);
search.addEventListener("input", refreshTab);
addEventListener("hashchange", refreshAll);
refreshAll();
