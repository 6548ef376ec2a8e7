// A method's heatmap. All on a page share one cursor and one zoom.

import { address, changed, visit } from "./address.js";
import { all, element } from "./dom.js";
import { Plot, cover } from "./plot.js";
import { clamp } from "./scale.js";

/** @typedef {import("./plot.js").Place} Place */
/** @typedef {import("./option.js").AxisView & {name: string, title: string, labels: string[], values: (number | null)[]}} Axis */
/** @typedef {[column: number, row: number, state: string, pins: string, value: string, outcome: string, seeds: number, converged: number, diverged: number, unfinished: string, ...sides: string[]]} Cell */
/**
 * @typedef {object} HeatmapData see web/chart
 * @property {Record<string, any>} option
 * @property {string} label
 * @property {string} measure
 * @property {Axis} x
 * @property {Axis} y
 * @property {[number, number]} start
 * @property {Cell[]} cells
 * @property {Record<string, string>} states
 * @property {string[]} [sides] on a difference map, the titles of what a cell compares
 */

/** @type {Set<Heatmap>} */
const linked = new Set();

export class Heatmap extends Plot {
  /** @type {HeatmapData} */
  data = /** @type {any} */ (undefined);
  /** @type {Map<string, Cell>} by "column,row" */
  cells = new Map();
  /** The first and last of those in view. */
  columns = [0, 0];
  rows = [0, 0];
  /** @type {[number, number] | undefined} the cursor's column and row */
  at;
  /** The value of the cell under the cursor, while another panel has the tooltip. */
  readout = this.area.appendChild(Object.assign(element("span", "readout"), { hidden: true }));

  /**
   * @param {HeatmapData} data
   * @param {import("./theory.js").Overlay[]} overlays
   */
  draw(data, overlays) {
    linked.add(this);
    this.data = data;
    const zoom = (address().searchParams.get("cells") ?? "").split("_").map(parseFloat);
    this.columns = within(data.x, zoom[0], zoom[1]);
    this.rows = within(data.y, zoom[2], zoom[3]);
    this.cells = new Map(data.cells.map((cell) => [`${cell[0]},${cell[1]}`, cell]));
    /** @type {(axes: object[], range: number[]) => object[]} */
    const cropped = ([values, categories], [min, max]) => [values, { ...categories, min, max }];
    /** @type {(axis: Axis, range: number[]) => Axis} */
    const view = (axis, [first, last]) => ({ ...axis, window: [first - 0.5, last + 0.5] });
    const { xAxis, yAxis, series } = data.option;
    const option = { ...data.option, xAxis: cropped(xAxis, this.columns), yAxis: cropped(yAxis, this.rows) };
    this.paint(
      { ...option, series: [...series, ...overlays.flatMap((overlay) => overlay.series)] },
      view(data.x, this.columns),
      view(data.y, this.rows),
    );
  }

  /** Frames the pinned cells. */
  mark() {
    for (const mark of all(".mark", this.area)) mark.remove();
    const pinned = new Set(address().searchParams.getAll("pin"));
    for (const [column, row, , pins] of pinned.size ? this.data.cells : []) {
      if (!this.shows(column, row) || !pins.split(" ").every((pin) => pinned.has(pin))) continue;
      cover(this.area.appendChild(element("div", "mark pinned")), ...this.box(column, row));
    }
  }

  /**
   * @param {number} column
   * @param {number} row
   * @returns {boolean}
   */
  shows(column, row) {
    return column >= this.columns[0] && column <= this.columns[1] && row >= this.rows[0] && row <= this.rows[1];
  }

  /**
   * @param {number} column
   * @param {number} row
   * @returns {[Place, Place]}
   */
  box(column, row) {
    /** @type {(offset: number) => Place} */
    const corner = (offset) => ({
      u: (column + offset - this.columns[0]) / (this.columns[1] - this.columns[0] + 1),
      v: (row + offset - this.rows[0]) / (this.rows[1] - this.rows[0] + 1),
    });
    return [corner(0), corner(1)];
  }

  /**
   * @param {Place} place
   * @returns {[number, number]}
   */
  cellAt({ u, v }) {
    /** @type {(range: number[], share: number) => number} */
    const index = ([first, last], share) => Math.min(first + Math.floor(share * (last - first + 1)), last);
    return [index(this.columns, u), index(this.rows, v)];
  }

  /** @param {Place} place */
  point(place) {
    this.at = this.cellAt(place);
    this.step(0, 0);
  }

  /**
   * @param {number} across
   * @param {number} up
   */
  step(across, up) {
    const from = this.at ?? this.data.start;
    const column = clamp(from[0] + across, this.columns[0], this.columns[1]);
    const row = clamp(from[1] + up, this.rows[0], this.rows[1]);
    this.at = [column, row];
    const { x, y, label, measure } = this.data;
    for (const other of linked) {
      if (other.host.isConnected) other.follow(x.labels[column], y.name ? y.labels[row] : undefined);
      else linked.delete(other);
    }
    this.readout.hidden = true;
    const setting = [`${x.title} = ${x.labels[column]}`, ...(y.name ? [`${y.title} = ${y.labels[row]}`] : [])].join(
      ", ",
    );
    const cell = this.cells.get(`${column},${row}`);
    if (!cell) return this.tell(this.cursorPlace(), `${label}: ${setting}`, [], "", "Not in the grid");
    const [, , , pins, , outcome, seeds, converged, diverged, unfinished, ...sides] = cell;
    const rows = [{ label: measure, value: this.reading(column, row) }];
    rows.push(...(this.data.sides ?? []).map((label, i) => ({ label, value: sides[i] })));
    // A cell of a difference map stands for two settings, which have no one outcome.
    const single = !pins.includes(" ");
    if (single && outcome !== rows[0].value && seeds) rows.push({ label: "outcome", value: outcome });
    if (single && seeds > 1)
      rows.push({ label: `of ${seeds} seeds`, value: `${converged} converged, ${diverged} diverged` });
    if (single && unfinished && seeds) rows.push({ label: "left out", value: unfinished });
    this.tell(this.cursorPlace(), `${label}: ${setting}`, rows, single ? "its curve" : "both curves");
  }

  /**
   * Puts the cursor on the setting that some panel is pointed at, and reads its cell out beside it.
   * @param {string} [column] a label; none to hide the cursor
   * @param {string} [row] none for a strip, which stands for every row
   */
  follow(column, row) {
    const { x, y } = this.data;
    const across = column === undefined ? -1 : x.labels.indexOf(column);
    const up = !y.name ? 0 : row === undefined ? undefined : y.labels.indexOf(row);
    const found = this.shows(across, up ?? this.rows[0]);
    this.cursor.hidden = true;
    if (found) cover(this.cursor, this.box(across, up ?? this.rows[0])[0], this.box(across, up ?? this.rows[1])[1]);
    this.readout.textContent = found && up !== undefined ? this.reading(across, up) : "";
    this.readout.hidden = !this.readout.textContent;
    const [low, high] = this.box(across, up ?? 0);
    const [before, after] = [`calc(${100 * (1 - low.u)}% + 5px)`, `calc(${100 * high.u}% + 5px)`];
    const [left, right] = low.u + high.u < 1 ? [after, "auto"] : ["auto", before];
    this.readout.style.inset = `calc(${100 - 50 * (low.v + high.v)}% - 8px) ${right} auto ${left}`;
  }

  /**
   * @param {number} column
   * @param {number} row
   * @returns {string}
   */
  reading(column, row) {
    const cell = this.cells.get(`${column},${row}`);
    return cell ? (this.data.states[cell[2]] ?? cell[4]) : "";
  }

  leave() {
    if (this.upstaged()) return;
    super.leave();
    for (const other of linked) if (other.host.isConnected) other.follow();
  }

  /** @returns {Place} */
  cursorPlace() {
    const [low, high] = this.box(...(this.at ?? [0, 0]));
    return { u: (low.u + high.u) / 2, v: (low.v + high.v) / 2 };
  }

  /** @returns {string[]} */
  pins() {
    const cell = this.cells.get(String(this.at));
    return cell?.[6] || cell?.[9] ? cell[3].split(" ") : [];
  }

  /**
   * The address keeps values, not places, since panels may differ in theirs.
   * @param {Place} low
   * @param {Place} high
   */
  zoom(low, high) {
    const [first, last] = [this.cellAt(low), this.cellAt(high)];
    const { x, y } = this.data;
    const rows = y.name ? [y.values[first[1]], y.values[last[1]]] : [];
    visit(changed({ cells: [x.values[first[0]], x.values[last[0]], ...rows].join("_") }));
  }

  unzoom() {
    visit(changed({ cells: "" }));
  }
}

/**
 * @param {Axis} axis
 * @param {number} low
 * @param {number} high
 * @returns {number[]} the first and last index between the two values, or the whole axis if there is none
 */
function within(axis, low, high) {
  /** @type {(value: number | null) => boolean} */
  const inside = (value) => value !== null && value >= low && value <= high;
  const first = axis.values.findIndex(inside);
  return first < 0 ? [0, axis.labels.length - 1] : [first, axis.values.findLastIndex(inside)];
}
