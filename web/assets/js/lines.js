// Reads and zooms a plot of lines.

import { changed, visit } from "./address.js";
import { Plot, cover } from "./plot.js";
import { clamp, format, placeIn, valueAt } from "./scale.js";

/** @typedef {import("./plot.js").Place} Place */
/** @typedef {[across: number | null, up: number | null, x: number, y: number | null]} Point its place, then its value */
/** @typedef {{group: string, steps?: boolean, notes?: {pin?: string, value?: string, detail?: string}[]}} Trace */
/** @typedef {import("./scale.js").Range & import("./option.js").AxisView & {title: string}} Axis */
/**
 * @typedef {object} LinesData see web/chart
 * @property {Record<string, any>} option
 * @property {Trace[]} traces one for each series
 * @property {Axis} x
 * @property {Axis} y
 * @property {boolean} zoomable
 * @property {number[]} [zoom] from and to, where no server has applied them
 * @property {number} [faded] so many series stand back for those that were added
 */

/** @typedef {{line: Record<string, any>, markers: object, marker: string}} PinStyle */

const tooltipRows = 10;

export class Lines extends Plot {
  /** @type {LinesData} */
  data = /** @type {any} */ (undefined);
  /** @type {import("./scale.js").Range} what shows of the x axis */
  range = { low: 0, high: 1, log: false };
  /** @type {Place} */
  at = { u: 0.5, v: 0.5 };
  /** @type {string | undefined} of the point nearest the cursor */
  pin;
  /** The legend's entry that the reader points at. */
  spotlight = "";

  /** @param {LinesData} data */
  draw(data) {
    const { option, x, y, traces, zoom, faded = 0 } = data;
    const [low, high] = zoom ?? [x.low, x.high];
    const before = this.data ? valueAt(this.range, this.at.u) : NaN;
    [this.data, this.range] = [data, { low, high, log: x.log }];
    const kept = placeIn(this.range, before);
    if (kept >= 0 && kept <= 1) this.at.u = kept;
    const series = traces.map(({ group }, i) => {
      if (this.spotlight) return group === this.spotlight ? option.series[i] : dimmed(option.series[i], 0.12);
      return i < faded ? dimmed(option.series[i], 0.4) : option.series[i];
    });
    this.paint({ ...option, series }, { ...x, window: zoom?.map((end) => placeIn(x, end) * option.xAxis[0].max) }, y);
  }

  /** @param {string} group */
  light(group) {
    if (group === this.spotlight) return;
    this.spotlight = group;
    this.draw(this.data);
  }

  /**
   * The point of a line that is nearest the cursor; none if the line is not there.
   * @param {Trace} trace
   * @param {Record<string, any>} series
   */
  read(trace, series) {
    /** @type {Point[]} */
    const points = series.data;
    const offsets = points.map((point) => (point[0] === null ? -Infinity : placeIn(this.range, point[2]) - this.at.u));
    if (offsets.every((offset) => offset < -0.04) || offsets.every((offset) => offset > 0.04 || offset === -Infinity))
      return [];
    const nearest = offsets.reduce((best, offset, i) => (Math.abs(offset) < Math.abs(offsets[best]) ? i : best), 0);
    // A line of steps holds its value up to the cursor.
    const held = Number(valueAt(this.range, this.at.u).toPrecision(3));
    const index = trace.steps
      ? Math.max(
          0,
          points.findLastIndex((point) => point[2] <= held),
        )
      : nearest;
    const [, up, x, y] = points[index];
    const rise = up === null ? 2 : up / this.data.option.yAxis[0].max - this.at.v;
    const distance = Math.hypot(trace.steps ? 0 : offsets[index], rise);
    const beside = [points[index - 1], points[index + 1]].filter(Boolean);
    return [
      {
        label: series.name,
        colour: series.lineStyle.color,
        x: trace.steps ? held : x,
        y,
        distance,
        beside,
        note: trace.notes?.[index],
      },
    ];
  }

  /** @param {Place} place */
  point(place) {
    this.at = place;
    const { traces, option } = this.data;
    const readings = traces
      .flatMap((trace, i) => (option.series[i].name ? this.read(trace, option.series[i]) : []))
      .sort((a, b) => a.distance - b.distance);
    const [nearest] = readings;
    this.pin = nearest?.note?.pin;
    if (!nearest) return this.leave();
    const u = clamp(placeIn(this.range, nearest.x), 0, 1);
    cover(this.cursor, { u, v: 0 }, { u, v: 1 });
    const shown = readings.slice(0, tooltipRows).sort((a, b) => (b.y ?? Infinity) - (a.y ?? Infinity));
    /** @type {(reading: typeof nearest) => string} */
    const where = ({ x, beside }) =>
      format(x, this.data.zoomable ? 7 : 3, [...shown.map((other) => other.x), ...beside.map((point) => point[2])]);
    const rows = shown.map((reading) => {
      const { label, colour, x, y, beside, note } = reading;
      const others = [...shown.map((other) => other.y), ...beside.map((point) => point[3])];
      // Thinned lines keep different iterates, so a row names its own.
      const value =
        (note?.value ?? (y === null ? "not finite" : format(y, 4, others))) +
        (x === nearest.x ? "" : ` at ${where(reading)}`);
      return { label, colour, value, detail: note?.detail, strong: reading === nearest };
    });
    const more = readings.length > tooltipRows ? `The nearest ${tooltipRows} of ${readings.length}. ` : "";
    this.tell({ u, v: place.v }, `${this.data.x.title} = ${where(nearest)}`, rows, "the marked one's curve", more);
  }

  /**
   * @param {number} across
   * @param {number} up
   */
  step(across, up) {
    this.point({ u: clamp(this.at.u + across / 50, 0, 1), v: clamp(this.at.v + up / 25, 0, 1) });
  }

  /** @returns {Place} */
  cursorPlace() {
    return this.at;
  }

  /** @returns {string[]} */
  pins() {
    return this.pin ? [this.pin] : [];
  }

  /**
   * @param {Place} from
   * @param {Place} to
   */
  select(from, to) {
    if (this.data.zoomable) super.select({ u: from.u, v: 0 }, { u: to.u, v: 1 });
  }

  /**
   * @param {Place} low
   * @param {Place} high
   */
  zoom(low, high) {
    const [from, to] = [valueAt(this.range, low.u), valueAt(this.range, high.u)];
    if (!this.data.zoomable || high.u - low.u < 0.005 || to - from < 1e-9 * to) return;
    // Three digits beyond those that the two ends share keep the address short.
    const digits = Math.ceil(Math.log10(to / (to - from))) + 3;
    const [start, end] = [from, to].map((x) => String(Number(x.toPrecision(digits))));
    visit(changed({ from: start, to: end }));
  }

  unzoom() {
    if (this.data.zoomable) visit(changed({ from: "", to: "" }));
  }
}

/**
 * @param {Record<string, any>} series
 * @param {number} factor
 * @returns {Record<string, any>}
 */
function dimmed(series, factor) {
  const styles = ["lineStyle", "itemStyle", "areaStyle"].filter((style) => series[style]);
  return {
    ...series,
    ...Object.fromEntries(
      styles.map((style) => [style, { ...series[style], opacity: factor * series[style].opacity }]),
    ),
  };
}

/**
 * Adds a curve that a saved report holds apart from its pages.
 * @param {LinesData} data
 * @param {string} group
 * @param {{label: string, points: [number, number | null][]}} curve
 * @param {PinStyle} style
 */
export function addCurve(data, group, { label, points }, style) {
  /** @type {(axis: Axis, value: number) => number} */
  const place = (axis, value) =>
    axis.log && value <= 0 ? 0 : clamp(placeIn(axis, value), -1e3, 1e3) * data.option.xAxis[0].max;
  const placed = points.map(([x, y]) => [
    data.x.log && x <= 0 ? null : place(data.x, x),
    y === null ? null : place(data.y, y),
    x,
    y,
  ]);
  data.option.series.push(
    { ...style.line, name: label, data: placed },
    { ...style.markers, data: placed.filter((_, i) => i % Math.ceil(placed.length / 7) === 1) },
  );
  data.traces.push({ group }, { group });
}
