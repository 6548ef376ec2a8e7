// The server states each chart whole (see web/chart). This adds what only a browser knows: the colours of the
// theme, and which of the server's sets of ticks fits the chart's size.

/** @typedef {{needs: number, at: number[], labels: string[]}} TickSet */
/** @typedef {{ladder: TickSet[], window?: number[]}} AxisView the window is the part of the axis that shows */

export const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/**
 * @param {Record<string, any>} stated
 * @param {HTMLElement} host
 * @param {AxisView} x
 * @param {AxisView} y
 * @returns {Record<string, any>}
 */
export function fitted(stated, host, x, y) {
  const style = getComputedStyle(host);
  const option = themed(stated, style);
  const [across, up] = [option.xAxis[0], option.yAxis[0]];
  const [left, right, top, bottom] = ["left", "right", "top", "bottom"].map((side) => Number(option.grid[0][side]));
  /** @type {(label: string) => number} */
  const width = (label) => echarts.format.getTextRect(label, `${up.axisLabel.fontSize}px ${style.fontFamily}`).width;
  up.nameGap = Math.max(
    left - 14,
    ...addTicks(up, y, host.clientHeight - top - bottom).map((label) => width(label) + 17),
  );
  const last = addTicks(across, x, host.clientWidth - up.nameGap - 14 - right).at(-1) ?? "";
  option.grid = {
    left: up.nameGap + 14,
    right: Math.max(right, width(last) / 2),
    top,
    bottom,
    outerBoundsMode: "none",
  };
  option.textStyle = { fontFamily: style.fontFamily };
  return option;
}

/**
 * @param {Record<string, any>} axis
 * @param {AxisView} view
 * @param {number} pixels
 * @returns {string[]} the labels that show
 */
function addTicks(axis, { ladder, window: [min, max] = [axis.min, axis.max] }, pixels) {
  const ems = ((pixels / axis.axisLabel.fontSize) * (axis.max - axis.min)) / (max - min);
  const { at, labels } = ladder.findLast(({ needs }) => needs <= ems) ?? ladder[0] ?? { at: [], labels: [] };
  const customValues = at.filter((place) => place >= min && place <= max);
  /** @type {(place: number) => string} */
  const formatter = (place) => labels[at.indexOf(place)] ?? "";
  Object.assign(axis, { min, max });
  Object.assign(axis.axisTick, { customValues });
  Object.assign(axis.axisLabel, { customValues, formatter });
  return customValues.map(formatter);
}

/**
 * Copies an option, with its colours as a canvas takes them.
 * @param {any} node
 * @param {CSSStyleDeclaration} style
 * @param {string} [key]
 * @returns {any}
 */
function themed(node, style, key = "") {
  if (typeof node === "string" && /color$/i.test(key)) {
    const [, variable, light, dark] = node.match(/^var\((.*)\)|^light-dark\((.*),(.*)\)/) ?? [];
    return variable ? style.getPropertyValue(variable).trim() : ((darkScheme.matches ? dark : light) ?? node);
  }
  if (key === "data" || typeof node !== "object" || node === null) return node;
  if (Array.isArray(node)) return node.map((item) => themed(item, style));
  return Object.fromEntries(Object.entries(node).map(([name, value]) => [name, themed(value, style, name)]));
}
