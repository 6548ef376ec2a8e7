// Curves: a metric along runs, the cost of a method against η or the tolerance, or a performance profile.

import { changed, toggled, visit } from "./address.js";
import { Plot, cover, ink, styledAxis } from "./plot.js";
import { Scale, clamp, format } from "./scale.js";

/** @typedef {import("./plot.js").Place} Place */
/** @typedef {{value: string, detail: string, tentative: boolean}} Reading what the tooltip says of a point */
/** @typedef {[x: number, y: number | null, pin?: string, note?: string, reading?: Reading]} Point */
/** @typedef {{title: string, low: number | null, high: number | null, log: boolean, reversed?: boolean}} Range */
/**
 * @typedef {object} Trace what a series is
 * @property {"line" | "band" | "guide" | "level"} role
 * @property {string} group its entry in the legend
 * @property {number[] | null} [dash]
 * @property {boolean} [faint]
 * @property {boolean} [steps] a value holds until the next point
 * @property {number} [shift] it is drawn this far above its values
 */
/**
 * @typedef {object} LinesData see web/chart
 * @property {Record<string, any>} option
 * @property {Trace[]} traces one for each series
 * @property {Range} x
 * @property {Range} y
 * @property {boolean} zoomable
 */

const tooltipRows = 10;
/** How far beyond the axes a point may lie, in their lengths; the canvas cannot clip infinity. */
const reach = 100;

export class Lines extends Plot {
  /** @type {LinesData} */
  data = /** @type {any} */ (undefined);
  x = new Scale(0, 1, false);
  y = new Scale(0, 1, false);
  /** @type {Place} */
  at = { u: 0.5, v: 0.5 };
  /** @type {string | undefined} of the point nearest the cursor */
  pin;
  /** The legend's entry that the reader points at. */
  spotlight = "";

  /** @param {LinesData} data */
  draw(data) {
    this.data = data;
    this.x = new Scale(data.x.low ?? NaN, data.x.high ?? NaN, data.x.log, data.x.reversed);
    this.y = new Scale(data.y.low ?? NaN, data.y.high ?? NaN, data.y.log);
    const across = this.x.ticks(Math.max(this.host.clientWidth / (data.x.log ? 58 : 85), 5));
    const up = this.y.ticks(Math.max(this.host.clientHeight / 42, 4));
    /** @type {(labels: string[]) => number} */
    const widest = (labels) => 6.8 * Math.max(3, ...labels.map((label) => label.length));
    const left = widest([...up.values()]) + 30;
    this.paint(
      {
        ...data.option,
        xAxis: axis({ ...data.option.xAxis[0], nameGap: 26 }, across),
        yAxis: axis({ ...data.option.yAxis[0], nameGap: left - 16 }, up),
        series: data.traces.map((trace, i) => this.styled(data.option.series[i], trace)),
      },
      { left, right: widest([...across.values()].slice(-1)) / 2 + 4, top: 10, bottom: 44 },
    );
  }

  /**
   * @param {Record<string, any>} series
   * @param {Trace} trace
   * @returns {Record<string, any>}
   */
  styled(series, trace) {
    /** @type {Point[]} */
    const points = series.data;
    const color = series.lineStyle.color ?? ink("soft");
    const hollow = { color: ink("paper"), borderColor: color, borderWidth: 1.25 };
    const data = points
      .filter(([x]) => !this.x.log || x > 0)
      .map(([x, y, , , reading]) => {
        const value = [clamp(this.x.place(x), -reach, reach), y !== null ? this.height(y, trace) : trace.role === "band" ? reach : null];
        return reading ? { value, symbolSize: 7, itemStyle: reading.tentative ? hollow : {} } : value;
      });
    const lit = this.spotlight !== "" && this.spotlight === trace.group;
    const strength = lit ? 1 : this.spotlight ? 0.12 : trace.faint ? 0.28 : 1;
    const sparse = trace.role === "line" && !trace.steps && (!this.data.zoomable || points.length < 40);
    return {
      ...series,
      data,
      silent: true,
      z: trace.role === "band" ? 1 : trace.role === "level" ? 4 : trace.faint ? 2 : 3,
      symbol: sparse ? "circle" : "none",
      symbolSize: 5,
      itemStyle: { color, opacity: strength },
      lineStyle: { ...series.lineStyle, color, join: "round", type: trace.dash ?? "solid", opacity: trace.role === "band" ? 0 : strength },
      areaStyle: trace.role === "band" ? { color, origin: "start", opacity: 0.16 * strength } : undefined,
      endLabel: { show: trace.role === "level", formatter: "{a}", color, align: "right", verticalAlign: "bottom", distance: -4, fontSize: 11, textBorderColor: ink("paper"), textBorderWidth: 4 },
    };
  }

  /**
   * @param {number} y
   * @param {Trace} trace
   * @returns {number} its place; a measured 0 lies on a log axis's floor
   */
  height(y, trace) {
    if (this.y.log && y <= 0 && trace.role !== "guide") return 0.002;
    return clamp(this.y.place(y + (trace.shift ?? 0)), -reach, reach);
  }

  /** @param {string} group */
  light(group) {
    if (group === this.spotlight) return;
    this.spotlight = group;
    this.draw(this.data);
  }

  /** @returns {{series: Record<string, any>, trace: Trace, points: Point[]}[]} */
  lines() {
    return this.data.traces
      .map((trace, i) => ({ trace, series: this.data.option.series[i], points: this.data.option.series[i].data }))
      .filter(({ trace, points }) => trace.role === "line" && points.length > 0);
  }

  /** @param {Place} place */
  point(place) {
    this.at = place;
    /** @type {(point: Point) => number} */
    const away = (point) => Math.abs(this.x.place(point[0]) - place.u);
    const readings = this.lines()
      .map(({ series, trace, points }) => {
        const point = trace.steps ? stepAt(points, this.x.value(place.u)) : points.reduce((nearest, next) => (away(next) < away(nearest) ? next : nearest));
        const beyond = (point === points[0] || point === points.at(-1)) && away(point) > 0.04;
        const rise = point[1] === null ? 2 * reach : this.height(point[1], trace) - place.v;
        return { series, point, beyond, distance: Math.hypot(away(point), rise) };
      })
      .filter(({ beyond }) => !beyond)
      .sort((a, b) => a.distance - b.distance);
    const [nearest] = readings;
    this.pin = nearest?.point[2];
    if (!nearest) return this.leave();
    const u = clamp(this.x.place(nearest.point[0]), 0, 1);
    cover(this.cursor, { u, v: 0 }, { u, v: 1 });
    const { title } = this.data.x;
    const rows = readings
      .slice(0, tooltipRows)
      .sort((a, b) => (b.point[1] ?? Infinity) - (a.point[1] ?? Infinity))
      .map((reading) => {
        const [x, y, , note, said] = reading.point;
        const elsewhere = away(reading.point) - away(nearest.point) > 0.01 ? ` at ${format(x, 3)}` : "";
        const value = (y === null ? (note ?? "not finite") : (said?.value ?? format(y, 4))) + elsewhere;
        return { label: reading.series.name, colour: reading.series.lineStyle.color, value, detail: said?.detail, strong: reading === nearest };
      });
    const more = readings.length > tooltipRows ? `The nearest ${tooltipRows} of ${readings.length}. ` : "";
    const hint = more + (this.pin ? "Click or Enter to pin the marked one's curve" : "");
    this.tell({ u, v: place.v }, `${title} = ${format(nearest.point[0], 9)}`, rows, hint);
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

  pick() {
    if (this.pin) visit(toggled("pin", this.pin), "pin");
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
    const [from, to] = [this.x.value(low.u), this.x.value(high.u)];
    if (!this.data.zoomable || high.u - low.u < 0.005 || to - from < 1e-9 * to) return;
    // Three digits beyond those that the two ends share keep the address short.
    const digits = Math.ceil(Math.log10(to / (to - from))) + 3;
    const [start, end] = [from, to].map((x) => String(Number(x.toPrecision(digits))));
    visit(changed({ from: start, to: end }), "to");
  }

  unzoom() {
    if (this.data.zoomable) visit(changed({ from: "", to: "" }), "to");
  }
}

/**
 * @param {Point[]} corners of a line that rises in steps
 * @param {number} x
 * @returns {Point} the line's, near x
 */
function stepAt(corners, x) {
  const rounded = Number(x.toPrecision(3));
  return [rounded, (corners.findLast((corner) => corner[0] <= rounded) ?? corners[0])[1]];
}

/**
 * @param {Record<string, any>} option
 * @param {Map<number, string>} ticks
 * @returns {Record<string, any>}
 */
function axis(option, ticks) {
  const customValues = [...ticks.keys()];
  return styledAxis(
    { ...option, min: 0, max: 1, axisTick: { show: false, customValues }, splitLine: { lineStyle: { color: ink("rule") } } },
    { customValues, showMinLabel: true, showMaxLabel: true, formatter: (/** @type {number} */ place) => ticks.get(place) ?? "" },
  );
}
