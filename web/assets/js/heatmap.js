// A method's heatmap. All on a page share one cursor and one zoom.

import { address, changed, toggled, visit } from "./address.js";
import { axes, within } from "./categories.js";
import { all, element, one } from "./dom.js";
import { Plot, cover, darkScheme, ink } from "./plot.js";
import { clamp } from "./scale.js";

/** @typedef {import("./plot.js").Place} Place */
/** @typedef {import("./categories.js").Axis} Axis */
/** @typedef {[column: number, row: number, shade: number, pins: string, value: string, outcome: string, seeds: number, converged: number, diverged: number]} Tile */
/** @typedef {{state: string, label: string, light: string, dark: string}} Swatch */
/** @typedef {{panel: string, name: string, assumes: string, dashed: boolean, dotted: boolean, lines: [number, number][][] | null, agreement: string}} Overlay */
/**
 * @typedef {object} HeatmapData see web/chart
 * @property {Record<string, any>} option
 * @property {string} label
 * @property {string} measure
 * @property {Axis} x
 * @property {Axis} y
 * @property {[number, number] | null} best
 * @property {string[]} shades
 * @property {Swatch[] | null} swatches
 * @property {Overlay[] | null} overlays
 */

/** @type {Set<Heatmap>} */
const linked = new Set();

export class Heatmap extends Plot {
  /** @type {HeatmapData} */
  data = /** @type {any} */ (undefined);
  /** @type {Map<string, {tile: Tile, state: string}>} by "column,row" */
  cells = new Map();
  /** The first and last of those in view. */
  columns = [0, 0];
  rows = [0, 0];
  /** @type {[number, number] | undefined} the cursor's column and row */
  at;

  /**
   * @param {HeatmapData} data
   * @param {Overlay[]} overlays
   */
  draw(data, overlays) {
    linked.add(this);
    this.data = data;
    const zoom = (address().searchParams.get("cells") ?? "").split("_").map(parseFloat);
    this.columns = within(data.x, zoom[0], zoom[1]);
    this.rows = within(data.y, zoom[2], zoom[3]);
    this.cells.clear();
    /** @type {Record<string, any>[]} */
    const tiles = data.option.series;
    for (const series of tiles) {
      for (const tile of series.data) this.cells.set(`${tile[0]},${tile[1]}`, { tile, state: series.name });
    }
    const insets = { left: 50, right: 12, top: 3, bottom: 38 };
    const width = this.host.clientWidth - insets.left - insets.right;
    const height = this.host.clientHeight - insets.top - insets.bottom;
    const [across, up] = [data.option.xAxis[0], data.option.yAxis[0]];
    this.paint(
      {
        ...data.option,
        xAxis: axes({ ...across, nameGap: 22 }, data.x, this.columns, width, (label) => 5.6 * label.length + 6),
        yAxis: axes({ ...up, nameGap: 36, nameRotate: data.y.title.length > 1 ? 90 : 0 }, data.y, this.rows, height, () => 18),
        series: [...tiles.map((series) => this.styled(series)), ...overlays.flatMap(overlaySeries)],
      },
      insets,
    );
  }

  /**
   * @param {Record<string, any>} series the tiles in one state
   * @returns {Record<string, any>}
   */
  styled(series) {
    const swatch = this.swatch(series.name);
    /** @type {(item: {value: Tile}) => string} */
    const shade = (item) => this.data.shades[item.value[2]];
    const itemStyle = {
      color: swatch ? swatch[darkScheme.matches ? "dark" : "light"] : shade,
      decal: series.name === "diverged" ? { color: ink("hatch"), dashArrayX: [1, 0], dashArrayY: [1, 4], rotation: -Math.PI / 4 } : undefined,
    };
    /** @type {Tile[]} */
    const tiles = series.data;
    const data = tiles.filter((tile) => this.shows(tile[0], tile[1])).map((tile) => tile.slice(0, 3));
    return { ...series, data, itemStyle, silent: true, progressive: 0 };
  }

  /**
   * @param {string} state
   * @returns {Swatch | undefined}
   */
  swatch(state) {
    return this.data.swatches?.find((swatch) => swatch.state === state);
  }

  /** Rings the best cell and frames the pinned ones. */
  mark() {
    for (const mark of all(".mark", this.area)) mark.remove();
    /** @type {(kind: string, column: number, row: number) => void} */
    const add = (kind, column, row) => {
      if (!this.shows(column, row)) return;
      const mark = element("div", `mark ${kind}`);
      cover(mark, ...this.box(column, row));
      this.area.append(mark);
    };
    const pins = new Set(address().searchParams.getAll("pin"));
    for (const { tile } of pins.size ? this.cells.values() : []) {
      if (tile[3].split(" ").every((pin) => pins.has(pin))) add("pinned", tile[0], tile[1]);
    }
    if (this.data.best) add("best", ...this.data.best);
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
    const from = this.at ?? this.data.best ?? [0, 0];
    const column = clamp(from[0] + across, this.columns[0], this.columns[1]);
    const row = clamp(from[1] + up, this.rows[0], this.rows[1]);
    this.at = [column, row];
    const { x, y, label, measure } = this.data;
    for (const other of linked) {
      if (other.host.isConnected) other.follow(x.labels[column], y.name ? y.labels[row] : undefined);
      else linked.delete(other);
    }
    const setting = [`${x.title} = ${x.labels[column]}`, ...(y.name ? [`${y.title} = ${y.labels[row]}`] : [])].join(", ");
    const cell = this.cells.get(`${column},${row}`);
    if (!cell) return this.tell(this.cursorPlace(), `${label}: ${setting}`, [], "Not in the grid");
    const [, , , pins, , outcome, seeds, converged, diverged] = cell.tile;
    const rows = [{ label: measure, value: this.reading(column, row) }];
    // A cell of a difference map stands for two settings, which have no one outcome.
    const single = !pins.includes(" ");
    if (single && outcome !== rows[0].value && seeds) rows.push({ label: "outcome", value: outcome });
    if (single && seeds > 1) rows.push({ label: `of ${seeds} seeds`, value: `${converged} converged, ${diverged} diverged` });
    const pinned = pins.split(" ").every((pin) => address().searchParams.has("pin", pin));
    const hint = `Click or Enter to ${pinned ? "unpin" : "pin"} ${single ? "its curve" : "both curves"}`;
    this.tell(this.cursorPlace(), `${label}: ${setting}`, rows, seeds ? hint : undefined);
  }

  /**
   * Puts the cursor on the setting that some panel is pointed at, and reads its cell out in the caption.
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
    const readout = one(".readout", this.host.closest("figure") ?? this.host);
    readout.textContent = found && up !== undefined ? this.reading(across, up) : "";
  }

  /**
   * @param {number} column
   * @param {number} row
   * @returns {string}
   */
  reading(column, row) {
    const cell = this.cells.get(`${column},${row}`);
    return cell ? (this.swatch(cell.state)?.label ?? cell.tile[4]) : "";
  }

  leave() {
    super.leave();
    for (const other of linked) if (other.host.isConnected) other.follow();
  }

  /** @returns {Place} */
  cursorPlace() {
    const [low, high] = this.box(...(this.at ?? [0, 0]));
    return { u: (low.u + high.u) / 2, v: (low.v + high.v) / 2 };
  }

  pick() {
    const tile = this.cells.get(String(this.at))?.tile;
    if (tile?.[6]) visit(toggled("pin", ...tile[3].split(" ")), "pin");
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
    visit(changed({ cells: [x.values[first[0]], x.values[last[0]], ...rows].join("_") }), "cells");
  }

  unzoom() {
    visit(changed({ cells: "" }), "cells");
  }
}

/**
 * A line with a halo shows on any tile.
 * @param {Overlay} overlay
 * @returns {Record<string, any>[]}
 */
function overlaySeries(overlay) {
  const data = (overlay.lines ?? []).flatMap((line) => [...line, [null, null]]);
  const line = { type: "line", name: overlay.name, data, xAxisIndex: 1, yAxisIndex: 1, symbol: "none", silent: true };
  const type = overlay.dotted ? [2, 3] : overlay.dashed ? [6, 4] : "solid";
  return [
    { ...line, lineStyle: { color: ink("paper"), width: 4, opacity: 0.85, type } },
    { ...line, lineStyle: { color: ink("ink"), width: 1.75, type } },
  ];
}
