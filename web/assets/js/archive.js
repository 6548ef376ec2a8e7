// A saved report holds the sections of its pages ready made, and a short curve for each cell. Pins, zooms and the
// theory switch, which a server would apply, are applied here.

import { address } from "./address.js";
import { all, element, one } from "./dom.js";
import { addCurve } from "./lines.js";

/**
 * @typedef {object} Archive see web/archive.go
 * @property {{first: number, packed: string}[]} blocks
 * @property {string} index
 * @property {{x: string, y: string, piece: number}[]} curves
 * @property {import("./lines.js").PinStyle[]} pinStyles
 */
/**
 * @typedef {object} Control
 * @property {string} key
 * @property {string} label
 * @property {string} chosen
 * @property {boolean} default
 * @property {string[] | null} options
 * @property {string[]} changes
 */
/**
 * @typedef {object} Section
 * @property {string} path
 * @property {string} section
 * @property {string[]} [slots]
 * @property {boolean} [partial]
 * @property {[string, string][]} inherited
 * @property {Control[]} controls
 * @property {number[] | null} pieces
 */
/** @typedef {{label: string, points: [number, number | null][]}} SavedCurve */

/** @type {Archive} */
const archive = JSON.parse(document.getElementById("archive")?.textContent ?? "{}");
/** @type {Map<string, Section[]> | undefined} by their place */
let sections;
/** @type {Map<number, Promise<string[]>>} */
const blocks = new Map();
/** @type {Map<string, SavedCurve & {x: string, y: string}> | undefined} by pin */
let curves;

/** @param {string} packed */
function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/**
 * @param {number} number
 * @returns {Promise<string>}
 */
async function piece(number) {
  const { first, packed } = archive.blocks.findLast((block) => block.first <= number) ?? archive.blocks[0];
  const block = blocks.get(first) ?? unpack(packed);
  blocks.set(first, block);
  return (await block)[number - first];
}

/** @type {(path: string, section: string, inherited: string[][]) => string} */
const place = (path, section, inherited) => JSON.stringify([path, section, inherited.map(String).sort()]);

/**
 * Finds each section of a page in turn, in the view that keeps the most of the reader's choices.
 * @param {URL} wanted
 * @returns {{found: Section[], lost: Control[]}} lost is the controls whose choices cannot be kept
 */
function assemble({ pathname, searchParams: query }) {
  /** @type {(control: Control) => boolean} a value that the control lacks is no choice on this page */
  const isAsked = ({ key, options }) => options?.some((value) => value === query.get(key)) ?? false;
  /** @type {(control: Control) => boolean} */
  const isKept = (control) => isAsked(control) && query.get(control.key) === control.chosen;
  /** @type {(section: Section) => Control[]} */
  const losses = (section) => section.controls.filter((control) => isAsked(control) && !isKept(control));
  /** @type {(section: Section) => number} */
  const cost = (section) => losses(section).reduce((sum, { key }) => sum + (key === "problem" ? 100 : 1), 0);
  /** @type {Section[]} */
  const found = [];
  /** @param {string} name */
  const find = (name) => {
    const earlier = found
      .flatMap((section) => section.controls)
      .filter(({ chosen, changes }) => chosen && changes.includes(name));
    const views =
      sections?.get(
        place(
          pathname,
          name,
          earlier.map(({ key, chosen }) => [key, chosen]),
        ),
      ) ?? [];
    const fitting = views.filter((section) => section.controls.every((control) => control.default || isKept(control)));
    found.push(...fitting.sort((a, b) => cost(a) - cost(b)).slice(0, 1));
  };
  find("heading");
  found[0]?.slots?.forEach(find);
  return { found, lost: found.flatMap(losses) };
}

/**
 * @param {URL} wanted
 * @returns {boolean}
 */
export function holds(wanted) {
  return assemble(wanted).lost.length === 0;
}

/**
 * @param {URL} wanted
 * @returns {Promise<{url: URL, html: string, notice: string}>}
 */
export async function savedPage(wanted) {
  sections ??= Map.groupBy(await unpack(archive.index), (/** @type {Section} */ s) =>
    place(s.path, s.section, s.inherited),
  );
  const url = new URL(wanted);
  if (assemble(url).found.length === 0) url.pathname = "/overview";
  const { found, lost } = assemble(url);
  for (const control of found.flatMap((section) => section.controls)) {
    const followed = url.searchParams.get(control.key) === control.chosen;
    if (lost.includes(control) || !(followed || found[0].partial)) url.searchParams.delete(control.key);
  }
  if (url.searchParams.has("pin") && !curves) {
    const batches = await Promise.all(
      archive.curves.map(async (batch) => ({ ...batch, text: await piece(batch.piece) })),
    );
    curves = new Map(
      batches.flatMap(({ x, y, text }) =>
        Object.entries(JSON.parse(text)).map(([pin, curve]) => [pin, { ...curve, x, y }]),
      ),
    );
  }
  const [heading, ...slots] = await Promise.all(
    found.map(async ({ pieces }) => (await Promise.all((pieces ?? []).map(piece))).join("")),
  );
  const html = heading.replaceAll("<template data-slot></template>", () => slots.shift() ?? "");
  const given = lost.map(({ key, label }) => `“${label || key}”`).join(", ");
  return { url, html, notice: given && `This file lacks that view, so it shows the default for ${given}.` };
}

/** @type {(string | undefined)[]} the pin that has each style, which it keeps until it is unpinned */
let styled = [];

/**
 * Takes the lines from theory off a chart and its legend.
 * @param {import("./lines.js").LinesData} data
 * @param {HTMLElement} legend
 */
function removeGuides(data, legend) {
  /** @type {(group?: string) => boolean} see report.GuideGroup */
  const isGuide = (group = "") => group.startsWith("guide ");
  data.option.series = data.traces.flatMap(({ group }, i) => (isGuide(group) ? [] : [data.option.series[i]]));
  data.traces = data.traces.filter(({ group }) => !isGuide(group));
  for (const entry of all("li", legend)) if (isGuide(entry.dataset.group)) entry.remove();
}

/**
 * Follows the theory switch, adds the pinned curves to a chart and its legend, and zooms it.
 * @param {import("./lines.js").LinesData} data
 * @param {HTMLElement} chart
 * @returns {import("./lines.js").LinesData}
 */
export function withSavedView(data, chart) {
  if (!data.zoomable) return data;
  const query = address().searchParams;
  const legend = one(".legend", chart.parentElement ?? chart);
  if (query.get("theory") === "off") removeGuides(data, legend);
  for (const entry of all(".pinned", legend)) entry.remove();
  if (query.has("pin")) data.faded = data.traces.length;
  styled = archive.pinStyles.map((_, i) => (query.has("pin", styled[i] ?? "") ? styled[i] : undefined));
  query
    .getAll("pin")
    .slice(-styled.length)
    .forEach((pin) => {
      if (!styled.includes(pin)) styled[Math.max(styled.indexOf(undefined), 0)] = pin;
      const style = archive.pinStyles[styled.indexOf(pin)];
      const curve = curves?.get(pin);
      const fits = curve?.x === data.x.title && curve.y === data.y.title;
      const why = !curve
        ? "This cell's curve is not in the file"
        : fits
          ? ""
          : ` (saved only as ${curve.y} against ${curve.x})`;
      legend.prepend(pinnedEntry(pin, (curve?.label ?? "") + why, style));
      if (!curve || !fits) return;
      addCurve(data, `pinned ${pin}`, curve, style);
    });
  if (query.has("to")) data.zoom = [Number(query.get("from")) || data.x.low, Number(query.get("to"))];
  return data;
}

/**
 * @param {string} pin
 * @param {string} label
 * @param {import("./lines.js").PinStyle} style
 * @returns {HTMLElement}
 */
function pinnedEntry(pin, label, { line: { lineStyle }, marker }) {
  const stroke = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  stroke.setAttribute("class", "stroke");
  stroke.setAttribute("viewBox", "-20 -6 40 12");
  for (const attributes of [
    { d: "M-20 0H20", stroke: lineStyle.color, "stroke-dasharray": lineStyle.type ?? "none" },
    { d: marker, fill: lineStyle.color },
  ]) {
    const path = stroke.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "path"));
    for (const [name, value] of Object.entries(attributes)) path.setAttribute(name, String(value));
  }
  const unpin = Object.assign(element("button", "unpin", "×"), {
    name: "pin",
    value: pin,
    ariaLabel: `Unpin ${label}`,
  });
  unpin.dataset.toggle = "";
  const entry = element("li", "pinned", stroke, element("span", "", label), unpin);
  entry.dataset.group = `pinned ${pin}`;
  return entry;
}
