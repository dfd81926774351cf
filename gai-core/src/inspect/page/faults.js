// What has gone wrong since the inspector started.

import { get } from "./api.js";
import { byId, cellLink, count, el, hint, show, table } from "./dom.js";

export async function refreshFaults() {
  const rows = (await get("faults")).map((fault) =>
    el(
      "tr",
      {},
      el("td", {}, fault.kind),
      el("td", { class: "wraps" }, fault.name),
      el("td", {}, fault.cell !== null && cellLink(fault.cell)),
      el("td", {}, count(fault.count)),
      el("td", { class: "json" }, fault.cause),
    ),
  );
  const headings = ["Kind", "Name", "First cell", "Times", "First cause"];
  show(
    byId("faults"),
    rows.length
      ? table(headings, rows)
      : hint("Nothing has gone wrong since the inspector started."),
  );
}
