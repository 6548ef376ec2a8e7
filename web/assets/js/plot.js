// What all charts share: an ECharts canvas, the page's colours, and pointing, dragging and keys.

import { element } from "./dom.js";
import { clamp } from "./scale.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @typedef {{u: number, v: number}} Place within the axes, from 0 to 1, rightwards and upwards */
/** @typedef {{left: number, right: number, top: number, bottom: number}} Insets */

export const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/**
 * @param {string} name of a colour in the style sheet
 * @returns {string}
 */
export function ink(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * Styles an axis like the page.
 * @param {Record<string, any>} axis
 * @param {Record<string, any>} labels
 * @returns {Record<string, any>}
 */
export function styledAxis(axis, labels) {
  return {
    nameLocation: "middle",
    nameMoveOverlap: false,
    nameTextStyle: { color: ink("soft"), fontSize: 12 },
    axisLine: { show: false, onZero: false },
    axisTick: { show: false },
    ...axis,
    axisLabel: { color: ink("soft"), fontSize: 11, margin: 7, ...labels },
  };
}

const dragThreshold = 6;

export class Plot {
  /** @param {HTMLElement} host */
  constructor(host) {
    this.host = host;
    const canvas = element("div", "canvas");
    this.selection = element("div", "selection");
    this.cursor = element("div", "cursor");
    this.selection.hidden = this.cursor.hidden = true;
    this.area = element("div", "area", this.cursor, this.selection);
    host.append(canvas, this.area);
    this.chart = echarts.init(canvas);
    /** What was last drawn, so that an update that changes nothing costs nothing. */
    this.drawn = "";
    this.listen();
  }

  /**
   * @param {Record<string, any>} option
   * @param {Insets} insets
   */
  paint(option, insets) {
    this.area.style.inset = `${insets.top}px ${insets.right}px ${insets.bottom}px ${insets.left}px`;
    if (this.chart.getWidth() !== this.host.clientWidth || this.chart.getHeight() !== this.host.clientHeight) this.chart.resize();
    const textStyle = { fontFamily: getComputedStyle(this.host).fontFamily };
    this.chart.setOption({ ...option, textStyle, grid: { ...insets, outerBoundsMode: "none" } }, true);
    this.host.dataset.drawn ??= String(performance.now());
  }

  listen() {
    const { host, area } = this;
    /** @type {PointerEvent | undefined} */
    let pressed;
    /** @type {(event: PointerEvent) => boolean} */
    const dragged = (event) => !!pressed && Math.hypot(event.x - pressed.x, event.y - pressed.y) > dragThreshold;
    const release = () => {
      pressed = undefined;
      this.selection.hidden = true;
    };
    area.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      pressed = event;
      area.setPointerCapture(event.pointerId);
      this.point(this.placeOf(event));
    });
    area.addEventListener("pointermove", (event) => {
      if (pressed && dragged(event)) this.select(this.placeOf(pressed), this.placeOf(event));
      else this.point(this.placeOf(event));
    });
    area.addEventListener("pointerup", (event) => {
      if (pressed && dragged(event)) this.zoom(...corners(this.placeOf(pressed), this.placeOf(event)));
      else if (pressed) this.pick();
      release();
    });
    area.addEventListener("pointercancel", () => {
      release();
      this.leave();
    });
    area.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && this.leave());
    host.addEventListener("blur", () => this.leave());
    host.addEventListener("focus", () => host.matches(":focus-visible") && this.step(0, 0));
    host.addEventListener("keydown", (event) => {
      const stride = event.shiftKey ? 10 : 1;
      const action = {
        ArrowLeft: () => this.step(-stride, 0),
        ArrowRight: () => this.step(stride, 0),
        ArrowUp: () => this.step(0, stride),
        ArrowDown: () => this.step(0, -stride),
        Enter: () => this.pick(),
        " ": () => this.pick(),
        "+": () => this.zoomOnCursor(),
        "=": () => this.zoomOnCursor(),
        "-": () => this.unzoom(),
        Escape: () => this.leave(),
      }[event.key];
      if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      action();
    });
  }

  /**
   * @param {PointerEvent} event
   * @returns {Place}
   */
  placeOf(event) {
    const box = this.area.getBoundingClientRect();
    return { u: clamp((event.x - box.left) / box.width, 0, 1), v: clamp((box.bottom - event.y) / box.height, 0, 1) };
  }

  /**
   * @param {Place} from
   * @param {Place} to
   */
  select(from, to) {
    this.leave();
    cover(this.selection, ...corners(from, to));
  }

  zoomOnCursor() {
    const { u, v } = this.cursorPlace();
    const low = { u: clamp(u - 0.25, 0, 0.5), v: clamp(v - 0.25, 0, 0.5) };
    this.zoom(low, { u: low.u + 0.5, v: low.v + 0.5 });
  }

  /**
   * @param {Place} place
   * @param {string} title
   * @param {import("./tooltip.js").Row[]} rows
   * @param {string} [hint]
   */
  tell({ u, v }, title, rows, hint) {
    const box = this.area.getBoundingClientRect();
    showTooltip(box.left + u * box.width, box.bottom - v * box.height, title, rows, hint);
  }

  leave() {
    this.cursor.hidden = true;
    hideTooltip();
  }

  // Each kind of chart fills in the rest.

  /** @type {(place: Place) => void} Moves the cursor to a place. */
  point() {}
  /** @type {(across: number, up: number) => void} Moves the cursor by whole cells or points. */
  step() {}
  /** @returns {Place} */
  cursorPlace() {
    return { u: 0.5, v: 0.5 };
  }
  /** Acts on what is under the cursor. */
  pick() {}
  /** @type {(low: Place, high: Place) => void} */
  zoom() {}
  unzoom() {}
}

/**
 * @param {Place} a
 * @param {Place} b
 * @returns {[Place, Place]} the lower left and the upper right
 */
function corners(a, b) {
  return [
    { u: Math.min(a.u, b.u), v: Math.min(a.v, b.v) },
    { u: Math.max(a.u, b.u), v: Math.max(a.v, b.v) },
  ];
}

/**
 * Lays an element over a rectangle of the axes.
 * @param {HTMLElement} node
 * @param {Place} low
 * @param {Place} high
 */
export function cover(node, low, high) {
  node.style.inset = [1 - high.v, 1 - high.u, low.v, low.u].map((share) => `${100 * share}%`).join(" ");
  node.hidden = false;
}
