// Numbers for the reader, and the way between a place on an axis and its value.

/** @typedef {{low: number, high: number, log: boolean}} Range */

/**
 * @param {Range} range
 * @param {number} value
 * @returns {number} from 0 to 1 within the range
 */
export function placeIn({ low, high, log }, value) {
  const scaled = log ? Math.log : Number;
  return (scaled(value) - scaled(low)) / (scaled(high) - scaled(low));
}

/**
 * @param {Range} range
 * @param {number} place
 * @returns {number}
 */
export function valueAt({ low, high, log }, place) {
  return log ? low ** (1 - place) * high ** place : low + place * (high - low);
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
 * Writes a number with the digits that tell it from others, and a large one to its units.
 * @param {number} value
 * @param {number} least significant digits
 * @param {(number | null | undefined)[]} others
 * @returns {string}
 */
export function format(value, least, others) {
  const size = Math.abs(value);
  let digits =
    size < 1e15 && (size < 1e6 || Number.isInteger(value)) ? Math.max(least, Math.trunc(size).toFixed().length) : least;
  while (others.some((other) => other !== value && other?.toPrecision(digits) === value.toPrecision(digits))) digits++;
  const rounded = Number(value.toPrecision(digits));
  const short = rounded.toExponential().replace("e+", "e");
  return size === 0 || (size >= 1e-3 && size < 1e6) || String(rounded).length < short.length ? String(rounded) : short;
}
