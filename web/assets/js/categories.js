// The axes of a heatmap, which have a category for each value of a parameter.

import { ink, styledAxis } from "./plot.js";

/** @typedef {{name: string, title: string, labels: string[], values: (number | null)[], log: boolean}} Axis */

/**
 * @param {Axis} axis
 * @param {number} low
 * @param {number} high
 * @returns {number[]} the first and last index between the two values, or the whole axis if there is none
 */
export function within(axis, low, high) {
  /** @type {(value: number | null) => boolean} */
  const inside = (value) => axis.name !== "" && value !== null && value >= low && value <= high;
  const first = axis.values.findIndex(inside);
  return first < 0 ? [0, Math.max(axis.labels.length - 1, 0)] : [first, axis.values.findLastIndex(inside)];
}

/**
 * The axis of the tiles, and a hidden one on which theory can pass between their centres.
 * @param {Record<string, any>} option
 * @param {Axis} axis
 * @param {number[]} range
 * @param {number} length in pixels
 * @param {(label: string) => number} size the pixels that a label takes along the axis
 * @returns {Record<string, any>[]}
 */
export function axes(option, axis, [first, last], length, size) {
  const labelled = roundest(axis, first, last, length / (last - first + 1), size);
  /** @type {(index: number) => boolean} */
  const interval = (index) => labelled.includes(index);
  const axisTick = { show: axis.name !== "", interval, alignWithLabel: true, length: 3, lineStyle: { color: ink("soft") } };
  return [
    styledAxis({ ...option, min: first, max: last, axisTick }, { show: axis.name !== "", interval, fontSize: 10 }),
    { type: "value", show: false, min: first - 0.5, max: last + 0.5 },
  ];
}

/**
 * Chooses evenly spaced labels that fit and are as round as can be: decades on a log axis, else short ones.
 * @param {Axis} axis
 * @param {number} first
 * @param {number} last
 * @param {number} pitch the pixels of one cell
 * @param {(label: string) => number} size
 * @returns {number[]}
 */
function roundest(axis, first, last, pitch, size) {
  /** @type {(index: number) => number} */
  const digits = (index) => {
    const value = axis.values[index] ?? 0;
    if (value === 0) return 0;
    if (axis.log) return Number.isInteger(Math.log10(value)) ? 0 : 2;
    return axis.labels[index].replace("-", "").length;
  };
  const least = Math.ceil(size("0.1") / Math.max(pitch, 1e-3));
  let best = { cost: Infinity, indices: [first] };
  for (let step = least; step <= Math.min(4 * least, last - first + 1); step++) {
    for (let start = first; start < first + step && start <= last; start++) {
      const indices = Array.from({ length: Math.floor((last - start) / step) + 1 }, (_, i) => start + i * step);
      const sizes = indices.map((index) => size(axis.labels[index]));
      if (sizes.some((own, i) => i > 0 && (own + sizes[i - 1]) / 2 > step * pitch)) continue;
      if (step === 1) return indices;
      const cost = (indices.reduce((sum, index) => sum + digits(index), 0) + 6) / indices.length;
      if (cost < best.cost) best = { cost, indices };
    }
  }
  return best.indices;
}
