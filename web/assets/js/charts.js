// Keeps a plot drawn in each of the page's charts.

import { address, saved } from "./address.js";
import { withSavedView } from "./archive.js";
import { all, one } from "./dom.js";
import { Heatmap } from "./heatmap.js";
import { Lines } from "./lines.js";
import { darkScheme } from "./option.js";
import { overlaysOf } from "./theory.js";

/** @type {Map<HTMLElement, Heatmap | Lines>} */
const plots = new Map();

/** How long drawing may keep the page from answering, in milliseconds. */
const slice = 30;
let round = 0;

/** Draws what has changed, starting with the charts in view. A later call takes over. */
export async function drawCharts() {
  const mine = ++round;
  for (const [host, plot] of plots) {
    if (host.isConnected) continue;
    plot.leave();
    plot.chart.dispose();
    plots.delete(host);
  }
  const charts = all(".chart").map((chart) => {
    const { top, bottom } = chart.getBoundingClientRect();
    return { chart, distance: Math.max(0, top - innerHeight, -bottom) };
  });
  let rested = performance.now();
  for (const { chart } of charts.sort((a, b) => a.distance - b.distance)) {
    draw(chart);
    if (performance.now() - rested < slice) continue;
    await new Promise((resume) => setTimeout(resume));
    if (mine !== round) return;
    rested = performance.now();
  }
}

/** @param {HTMLElement} chart */
function draw(chart) {
  const host = one(".plot", chart);
  const plot = plots.get(host) ?? (chart.dataset.kind === "heatmap" ? new Heatmap(host) : new Lines(host));
  plots.set(host, plot);
  host.ariaLabel = chart.dataset.label ?? "";
  const text = one("script", chart).textContent ?? "";
  const query = address().searchParams;
  /** @type {(more: unknown) => boolean} */
  const stale = (more) => {
    const before = plot.drawn;
    plot.drawn = JSON.stringify([host.clientWidth, host.clientHeight, darkScheme.matches, more]) + text;
    return plot.drawn !== before;
  };
  if (plot instanceof Heatmap) {
    const overlays = overlaysOf(chart);
    if (stale([query.get("cells"), overlays])) plot.draw(JSON.parse(text), overlays);
    plot.mark();
  } else if (saved) {
    const data = withSavedView(JSON.parse(text), chart);
    if (stale(String(query))) plot.draw(data);
  } else if (stale(null)) {
    plot.spotlight = "";
    plot.draw(JSON.parse(text));
  }
  plot.reread();
}

/**
 * Brings out the curves of the legend's entry that the reader is on.
 * @param {Event} event
 */
export function followLegend(event) {
  const entry = event.target instanceof Element ? event.target.closest("[data-group]") : null;
  for (const [host, plot] of plots) {
    if (plot instanceof Lines && host.isConnected) plot.light(entry?.getAttribute("data-group") ?? "");
  }
}
