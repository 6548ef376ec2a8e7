// A saved report holds its pages ready made, and a short curve for each cell. Pins, zooms and the
// theory switch, which a server would apply, are applied here.

import { address, parse } from "./address.js";
import { all, element, one } from "./dom.js";

/**
 * @typedef {object} Archive see web/archive.go
 * @property {{url: string, parts: number[]}[]} pages
 * @property {string[]} parts packed text
 * @property {{x: string, y: string, part: number}[]} curves
 */
/** @typedef {{label: string, colour: string, points: [number, number | null][]}} SavedCurve */

const appliedHere = ["pin", "from", "to", "cells", "theory", "ranks", "details"];

/** @type {Archive} */
const archive = JSON.parse(document.getElementById("archive")?.textContent ?? '{"pages": []}');
const pages = archive.pages.map(({ url, parts }) => ({ url: parse(url), parts }));

/** @type {Map<string, SavedCurve & {x: string, y: string}> | undefined} by pin */
let curves;

/**
 * @param {number} part
 * @returns {Promise<string>}
 */
function unpack(part) {
  const bytes = Uint8Array.from(atob(archive.parts[part]), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

/**
 * Finds the saved page that keeps the most of a view's choices.
 * @param {URL} wanted
 * @param {string} [key] the choice that must be kept
 * @returns {{url: URL, parts: number[]} | undefined}
 */
function nearest(wanted, key) {
  const query = wanted.searchParams;
  // No other choice may cost the reader the tolerance.
  const needed = [key ?? "", "tolerance"].filter((name) => query.has(name) && !appliedHere.includes(name));
  const fitting = pages.filter(({ url }) => {
    const agrees = [...url.searchParams].every(([name, value]) => query.get(name) === value || (!query.has(name) && ["experiment", "problem"].includes(name)));
    return url.pathname === wanted.pathname && needed.every((name) => url.searchParams.has(name)) && agrees;
  });
  return fitting.sort((a, b) => b.url.searchParams.size - a.url.searchParams.size)[0];
}

/**
 * @param {URL} wanted
 * @param {string} [key]
 * @returns {boolean}
 */
export function holds(wanted, key) {
  return nearest(wanted, key) !== undefined;
}

/**
 * @param {URL} wanted
 * @param {string} [key]
 * @returns {Promise<{url: URL, html: string}>}
 */
export async function savedPage(wanted, key) {
  const page = nearest(wanted, key) ?? pages[0];
  const url = new URL(page.url);
  for (const [name, value] of wanted.searchParams) {
    if (appliedHere.includes(name)) url.searchParams.append(name, value);
  }
  if (url.searchParams.has("pin") && !curves) {
    const batches = await Promise.all(archive.curves.map(async (batch) => ({ ...batch, text: await unpack(batch.part) })));
    curves = new Map(batches.flatMap(({ x, y, text }) => Object.entries(JSON.parse(text)).map(([pin, curve]) => [pin, { ...curve, x, y }])));
  }
  return { url, html: (await Promise.all(page.parts.map(unpack))).join("") };
}

const pinDashes = [null, [7, 4], [2, 3], [9, 3, 2, 3]];

/**
 * Adds the pinned curves to a chart and its legend, and zooms it.
 * @param {import("./lines.js").LinesData} data
 * @param {HTMLElement} chart
 * @returns {import("./lines.js").LinesData}
 */
export function withSavedView(data, chart) {
  if (!data.zoomable) return data;
  const query = address().searchParams;
  const legend = one(".legend", chart.parentElement ?? chart);
  for (const entry of all(".pinned", legend)) entry.remove();
  for (const trace of data.traces) trace.faint = query.has("pin") && trace.role !== "level";
  query.getAll("pin").forEach((pin, i) => {
    const curve = curves?.get(pin);
    const fits = curve?.x === data.x.title && curve.y === data.y.title;
    const why = !curve ? "This cell's curve is not in the file" : fits ? "" : ` (saved only as ${curve.y} against ${curve.x})`;
    legend.prepend(pinnedEntry(pin, (curve?.label ?? "") + why, curve?.colour ?? "", fits ? i : 0));
    if (!curve || !fits) return;
    data.option.series.push({ type: "line", name: curve.label, data: curve.points, lineStyle: { color: curve.colour, width: 2.5 } });
    data.traces.push({ role: "line", group: `pinned ${pin}`, dash: pinDashes[i % pinDashes.length] });
  });
  if (query.has("to")) data.x = { ...data.x, low: Number(query.get("from")) || data.x.low, high: Number(query.get("to")) };
  return data;
}

/**
 * @param {string} pin
 * @param {string} label
 * @param {string} colour
 * @param {number} index among the pins
 * @returns {HTMLElement}
 */
function pinnedEntry(pin, label, colour, index) {
  const stroke = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const line = stroke.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "path"));
  stroke.setAttribute("class", "stroke");
  line.setAttribute("d", "M0 6H24");
  line.setAttribute("stroke", colour);
  line.setAttribute("stroke-dasharray", String(pinDashes[index % pinDashes.length] ?? "none"));
  const unpin = Object.assign(element("button", "unpin", "×"), { name: "pin", value: pin, ariaLabel: `Unpin ${label}` });
  unpin.dataset.toggle = "";
  const entry = element("li", "pinned", stroke, element("span", "", label), unpin);
  entry.dataset.group = `pinned ${pin}`;
  return entry;
}
