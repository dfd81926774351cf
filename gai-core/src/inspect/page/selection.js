// What is being looked at. It lives in the address, so links, reloading and Back all just work.

import { query } from "./api.js";

/** @typedef {{tab: string, cell: string | null, name: string | null, at: string | null}} Selection */

/** @returns {Selection} */
export function selection() {
  const parts = new URLSearchParams(location.hash.slice(1));
  return {
    tab: parts.get("tab") ?? "map",
    cell: parts.get("cell"),
    name: parts.get("name"),
    at: parts.get("at"),
  };
}

/** The address of a cell, one of its values or one of its moments. @param {Partial<Selection>} wanted */
export function address(wanted) {
  return `#${query({ tab: selection().tab, ...wanted })}`;
}

/** @param {Partial<Selection>} wanted */
export function select(wanted) {
  location.hash = address(wanted);
}
