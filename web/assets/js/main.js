// Shows the page for the address. Each view is rendered whole by the server and patched into the
// document, whether the reader changed it or a running grid did.

import { address, parse, remember, saved } from "./address.js";
import { savedPage } from "./archive.js";
import { drawCharts, followLegend } from "./charts.js";
import { notify, onChange, onClick, resetBoxes, settleControls } from "./controls.js";
import { one, patch } from "./dom.js";
import { darkScheme } from "./option.js";
import { followScroll } from "./plot.js";
import { describeTheory, fetchTheory } from "./theory.js";
import { hideTooltip } from "./tooltip.js";

const pollEvery = 1000;

/** @type {AbortController | undefined} of the page that is on its way */
let loading;
let shownPath = address().pathname;

/** Settled except while the mouse is pressed, when the page must not move from under it. */
let released = Promise.resolve();

async function load() {
  loading?.abort();
  const mine = (loading = new AbortController());
  try {
    const { url, html, notice } = saved ? await savedPage(address()) : await servedPage(address(), mine.signal);
    await released;
    if (mine.signal.aborted) return;
    const fresh = new DOMParser().parseFromString(html, "text/html");
    remember(url, true);
    if (notice) notify(notice);
    document.title = fresh.title;
    const page = one("#page");
    const moved = shownPath !== url.pathname;
    shownPath = url.pathname;
    if (moved) hideTooltip();
    const focused = document.activeElement;
    patch(page, one("#page", fresh));
    // An element that changes its place, as a heatmap does with its rank, loses the focus.
    if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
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
 * @returns {Promise<{url: URL, html: string, notice?: string}>}
 */
async function servedPage(url, signal) {
  const response = await fetch(url, { signal });
  return { url: parse(response.url), html: await response.text() };
}

async function enliven() {
  const own = one("#page").dataset.address;
  if (own) remember(parse(own), true);
  settleControls();
  describeTheory();
  await drawCharts();
  // The server takes every core for this, which may be the cores that draw the page.
  fetchTheory(drawCharts);
}

/**
 * @param {URL} url
 * @param {boolean} [replace]
 */
function go(url, replace = false) {
  remember(url, replace || url.href === address().href);
  document.body.ariaBusy = "true";
  notify("");
  load();
}

/** Follows the database, and waits for as long as a page took so that a running grid keeps its cores. */
async function watch() {
  for (let pause = pollEvery; ;) {
    await new Promise((resume) => setTimeout(resume, pause));
    if (document.hidden || loading) continue;
    const started = performance.now();
    const changes = await fetch("/changes").then(
      (response) => (response.ok ? response.text() : undefined),
      () => undefined,
    );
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

/** A click follows the release, so the wait goes on until that has been handled too. */
function holdStill() {
  released = new Promise((resume) => {
    const ended = new AbortController();
    const end = () => {
      ended.abort();
      setTimeout(resume);
    };
    for (const type of ["pointerup", "pointercancel", "blur"]) addEventListener(type, end, { signal: ended.signal });
  });
}

addEventListener("visit", (event) => go(/** @type {CustomEvent} */ (event).detail.url));
addEventListener("popstate", () => {
  resetBoxes();
  go(mlflowTarget() ?? address(), true);
});
// An open menu keeps its release to itself.
addEventListener(
  "pointerdown",
  ({ button, target }) => button === 0 && !(target instanceof Element && target.closest("select")) && holdStill(),
);
addEventListener("click", onClick);
addEventListener("change", onChange);
addEventListener("pointerover", followLegend);
addEventListener("focusin", followLegend);
addEventListener("scroll", followScroll, { passive: true });
addEventListener("resize", drawCharts);
darkScheme.addEventListener("change", drawCharts);

const linked = mlflowTarget();
if (saved || linked) go(linked ?? address(), true);
else enliven();
if (!saved) watch();
