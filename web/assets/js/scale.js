// Axes are worked out here, and ECharts draws on the unit square: its own lose zeros on a log axis
// and mislabel very large and very small numbers.

/** Maps a range of values to 0..1. */
export class Scale {
  /**
   * @param {number} low
   * @param {number} high
   * @param {boolean} log
   * @param {boolean} [reversed] whether the high end comes first
   */
  constructor(low, high, log, reversed = false) {
    this.log = log;
    this.reversed = reversed;
    this.start = log ? Math.log10(low) : low;
    this.end = log ? Math.log10(high) : high;
    if (!Number.isFinite(this.start) || !Number.isFinite(this.end)) [this.start, this.end] = [0, 1];
    if (this.end <= this.start) {
      const margin = log ? 1 : Math.abs(this.start) / 2 || 1;
      [this.start, this.end] = [this.start - margin, this.start + margin];
    }
  }

  /**
   * @param {number} value
   * @returns {number} -Infinity for a value that a log axis lacks
   */
  place(value) {
    const place = ((this.log ? Math.log10(Math.max(value, 0)) : value) - this.start) / (this.end - this.start);
    return this.reversed ? 1 - place : place;
  }

  /**
   * @param {number} place
   * @returns {number}
   */
  value(place) {
    const at = this.start + (this.reversed ? 1 - place : place) * (this.end - this.start);
    return this.log ? 10 ** at : at;
  }

  /**
   * @param {number} most how many labels fit
   * @returns {Map<number, string>} round values' labels, by place
   */
  ticks(most) {
    const span = this.end - this.start;
    /** @type {number[]} */
    let values;
    if (this.log && span >= 1) {
      const step = Math.ceil(roundStep(span / most));
      const factors = span * 3 <= most ? [1, 2, 5] : span < 2 ? [1, 3] : [1];
      values = multiples(this.start - step, this.end, step).flatMap((power) => factors.map((f) => Number(`${f}e${power}`)));
    } else {
      const [low, high] = [this.value(0), this.value(1)].sort((a, b) => a - b);
      values = multiples(low, high, roundStep((high - low) / most));
    }
    const shown = values.filter((value) => Math.abs(this.place(value) - 0.5) < 0.5 + 1e-9);
    if (this.reversed) shown.reverse();
    return new Map(shown.map((value) => [clamp(this.place(value), 0, 1), format(value, 12)]));
  }
}

/**
 * @param {number} least
 * @returns {number} the next of 1, 2, 5, 10, 20 and so on
 */
function roundStep(least) {
  const power = Math.floor(Math.log10(least));
  return [1, 2, 5, 10].map((factor) => Number(`${factor}e${power}`)).find((step) => step >= least) ?? least;
}

/**
 * @param {number} low
 * @param {number} high
 * @param {number} step
 * @returns {number[]}
 */
function multiples(low, high, step) {
  const first = Math.ceil(low / step - 1e-9);
  const count = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length: Number.isFinite(count) ? count : 0 }, (_, i) => (first + i) * step);
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 * @returns {number}
 */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/**
 * @param {number} value
 * @param {number} digits the most significant digits to show
 * @returns {string}
 */
export function format(value, digits) {
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  const plain = String(rounded);
  const short = rounded.toExponential().replace("e+", "e");
  return size === 0 || (size >= 1e-3 && size < 1e5) || plain.length < short.length ? plain : short;
}
