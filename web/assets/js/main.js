// Shows the page for the address. Each view is rendered whole by the server and patched into the
// document, whether the reader changed it or a running grid did.

import { address, parse, remember, saved } from "./address.js";
import { savedPage } from "./archive.js";
import { drawCharts, followLegend } from "./charts.js";
import { onChange, onClick, settleControls } from "./controls.js";
import { one, patch } from "./dom.js";
import { darkScheme } from "./plot.js";
import { describeTheory, fetchTheory } from "./theory.js";
import { hideTooltip } from "./tooltip.js";

const pollEvery = 1000;

/** @type {AbortController | undefined} of the page that is on its way */
let loading;
let shownPath = address().pathname;

/** @param {string} [key] the one that the reader changed */
async function load(key) {
  loading?.abort();
  const mine = (loading = new AbortController());
  try {
    const { url, html } = saved ? await savedPage(address(), key) : await servedPage(address(), mine.signal);
    if (mine.signal.aborted) return;
    remember(url, true);
    const fresh = new DOMParser().parseFromString(html, "text/html");
    document.title = fresh.title;
    const page = one("#page");
    const moved = shownPath !== url.pathname;
    shownPath = url.pathname;
    if (moved) hideTooltip();
    patch(page, one("#page", fresh));
    if (moved) scrollTo(0, 0);
    await enliven();
  } catch (error) {
    if (saved) throw error;
    if (!mine.signal.aborted) one("#lost").hidden = false;
  } finally {
    if (loading === mine) {
      loading = undefined;
      document.body.ariaBusy = null;
    }
  }
}

/**
 * @param {URL} url
 * @param {AbortSignal} signal
 * @returns {Promise<{url: URL, html: string}>}
 */
async function servedPage(url, signal) {
  const response = await fetch(url, { signal });
  return { url: parse(response.url), html: await response.text() };
}

async function enliven() {
  settleControls();
  describeTheory();
  await drawCharts();
  // The server takes every core for this, which may be the cores that draw the page.
  fetchTheory(drawCharts);
}

/**
 * @param {URL} url
 * @param {string} [key]
 * @param {boolean} [replace]
 */
function go(url, key, replace = false) {
  remember(url, replace || url.href === address().href);
  document.body.ariaBusy = "true";
  load(key);
}

/** Follows the database, and waits for as long as a page took so that a running grid keeps its cores. */
async function watch() {
  for (let pause = pollEvery; ; ) {
    await new Promise((resume) => setTimeout(resume, pause));
    if (document.hidden || loading) continue;
    const started = performance.now();
    const changes = await fetch("/changes").then((response) => (response.ok ? response.text() : undefined), () => undefined);
    const wasLost = !one("#lost").hidden;
    one("#lost").hidden = changes !== undefined;
    if (changes !== undefined && !loading && (wasLost || changes !== one("#page").dataset.changes)) await load();
    pause = Math.max(pollEvery, 2 * (performance.now() - started));
  }
}

/** @returns {URL | undefined} where a link printed by an MLflow client leads */
function mlflowTarget() {
  const [, experiment, run] = location.hash.match(/^#\/experiments\/(\d+)(?:\/runs\/(\w+))?/) ?? [];
  return experiment ? parse(run ? `/runs/${run}` : `/experiments/${experiment}`) : undefined;
}

addEventListener("visit", (event) => {
  const { url, key } = /** @type {CustomEvent} */ (event).detail;
  go(url, key);
});
addEventListener("popstate", () => go(mlflowTarget() ?? address(), undefined, true));
addEventListener("click", onClick);
addEventListener("change", onChange);
addEventListener("pointerover", followLegend);
addEventListener("focusin", followLegend);
addEventListener("scroll", () => document.activeElement?.matches(".plot:focus-visible") || hideTooltip(), { passive: true });
addEventListener("resize", drawCharts);
darkScheme.addEventListener("change", drawCharts);

const linked = mlflowTarget();
if (saved || linked) go(linked ?? address(), undefined, true);
else enliven();
if (!saved) watch();
