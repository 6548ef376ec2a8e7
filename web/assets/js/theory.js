// The theory drawn on heatmaps. The quick part comes with the page; the slow part is fetched after it.

import { address, saved } from "./address.js";
import { all, element, one } from "./dom.js";

/** @typedef {{panel: string, name: string, assumes: string, dashed: boolean, dotted: boolean, agreement: string, series: object[]}} Overlay see web/chart */
/** @typedef {{overlays: Overlay[] | null, notes: string[] | null}} Theory */

/** @type {{source: string, theory: Theory} | undefined} */
let fetched;
/** @type {{source: string, controller: AbortController} | undefined} */
let fetching;
let fetchedFor = "";

/** @returns {string} where the page's slow theory is; empty if it has none */
function slowSource() {
  return document.getElementById("theory")?.dataset.source ?? "";
}

/** @returns {Theory[]} */
function theories() {
  const inline = document.getElementById("quick-theory");
  if (!inline || address().searchParams.get("theory") === "off") return [];
  return [JSON.parse(inline.textContent ?? ""), ...(fetched?.source === slowSource() ? [fetched.theory] : [])];
}

/**
 * @param {HTMLElement} chart
 * @returns {Overlay[]}
 */
export function overlaysOf(chart) {
  return theories()
    .flatMap((theory) => theory.overlays ?? [])
    .filter((overlay) => overlay.panel === chart.dataset.key);
}

/**
 * Fetches the slow curves if they are missing or out of date.
 * @param {() => void} redraw called when they arrive
 */
export function fetchTheory(redraw) {
  const source = slowSource();
  const version = source + one("#page").dataset.changes;
  if (fetching && fetching.source !== source) fetching.controller.abort();
  else if (fetching) return;
  fetching = undefined;
  if (saved || !source || fetchedFor === version) return;
  const controller = new AbortController();
  fetching = { source, controller };
  fetch(source, { signal: controller.signal })
    .then((response) => response.json())
    .catch(() => ({ overlays: [], notes: ["The mean-square boundary could not be fetched."] }))
    .then((theory) => {
      if (controller.signal.aborted) return;
      [fetched, fetchedFor, fetching] = [{ source, theory }, version, undefined];
      describeTheory();
      redraw();
      fetchTheory(redraw);
    });
}

/** Writes what the curves assume and how well they agree. */
export function describeTheory() {
  const list = document.getElementById("theory-key");
  if (!list) return;
  /** @type {(overlay: Overlay, ...text: (Node | string)[]) => HTMLElement} */
  const entry = (overlay, ...text) =>
    element("li", "", element("i", overlay.dotted ? "edge dotted" : overlay.dashed ? "edge dashed" : "edge"), ...text);
  for (const chart of all('.chart[data-kind="heatmap"]')) {
    const lines = overlaysOf(chart).map((overlay) => {
      const line = entry(overlay, `${overlay.name}: ${overlay.agreement}`);
      line.title = overlay.assumes;
      return line;
    });
    one(".agreement", chart.closest("figure") ?? chart).replaceChildren(...lines);
  }
  const overlays = theories().flatMap((theory) => theory.overlays ?? []);
  const distinct = new Map(overlays.map((overlay) => [overlay.name + overlay.assumes, overlay]));
  const notes = theories().flatMap((theory) => theory.notes ?? []);
  if (slowSource() && fetched?.source !== slowSource()) notes.push("Working out the mean-square boundary…");
  list.replaceChildren(
    ...[...distinct.values()].map((overlay) => entry(overlay, element("b", "", overlay.name), `: ${overlay.assumes}`)),
    ...notes.map((note) => element("li", "", note)),
  );
}
