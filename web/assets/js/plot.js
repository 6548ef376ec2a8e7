// What all charts share: an ECharts canvas, and pointing, dragging and keys.

import { address, toggled, visit } from "./address.js";
import { element } from "./dom.js";
import { fitted } from "./option.js";
import { clamp } from "./scale.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @typedef {{u: number, v: number}} Place within the axes, from 0 to 1, rightwards and upwards */

const dragThreshold = 6;

/** @type {Plot | undefined} the one whose tooltip shows */
let reading;

/** Keeps the tooltip with a chart that is read by keyboard while the page scrolls. */
export function followScroll() {
  if (reading?.host.matches(":focus-visible")) reading.reread();
  else reading?.leave();
}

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
    /** Whether a finger, which cannot point without pressing, was the last to point here. */
    this.touched = false;
    this.listen();
  }

  /**
   * @param {Record<string, any>} stated an option from the server
   * @param {import("./option.js").AxisView} x
   * @param {import("./option.js").AxisView} y
   */
  paint(stated, x, y) {
    const option = fitted(stated, this.host, x, y);
    this.area.style.inset = ["top", "right", "bottom", "left"].map((side) => `${option.grid[side]}px`).join(" ");
    if (this.chart.getWidth() !== this.host.clientWidth || this.chart.getHeight() !== this.host.clientHeight)
      this.chart.resize();
    this.chart.setOption(option, true);
    this.host.dataset.drawn ??= String(performance.now());
  }

  /** Reads again what is under the cursor, since that may have changed or moved. */
  reread() {
    if (reading === this) this.step(0, 0);
  }

  listen() {
    const { host, area } = this;
    /** @type {PointerEvent | undefined} */
    let pressed;
    /** What a press on it would pin. A tap pins only what the tap before it has read. */
    let armed = "";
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
      const before = reading === this ? String(this.pins()) : "";
      this.touched = event.pointerType === "touch";
      this.point(this.placeOf(event));
      armed = this.touched ? before : String(this.pins());
    });
    area.addEventListener("pointermove", (event) => {
      if (pressed && dragged(event)) this.select(this.placeOf(pressed), this.placeOf(event));
      else this.point(this.placeOf(event));
    });
    area.addEventListener("pointerup", (event) => {
      if (pressed && dragged(event)) this.zoom(...corners(this.placeOf(pressed), this.placeOf(event)));
      else if (pressed && armed === String(this.pins())) this.pick();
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
      this.touched = false;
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
   * @param {string} curves what the pins stand for
   * @param {string} [remark]
   */
  tell({ u, v }, title, rows, curves, remark = "") {
    reading = this;
    const box = this.area.getBoundingClientRect();
    const verb = this.pins().every((pin) => address().searchParams.has("pin", pin)) ? "unpin" : "pin";
    const hint = this.pins().length ? `${this.touched ? "Tap again" : "Click or Enter"} to ${verb} ${curves}` : "";
    showTooltip(box.left + u * box.width, box.bottom - v * box.height, title, rows, remark + hint);
  }

  leave() {
    this.cursor.hidden = true;
    if (reading !== this) return;
    reading = undefined;
    hideTooltip();
  }

  /** @returns {boolean} whether another chart's tooltip shows */
  upstaged() {
    return reading !== undefined && reading !== this;
  }

  pick() {
    if (this.pins().length) visit(toggled("pin", ...this.pins()));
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
  /** @returns {string[]} those of what is under the cursor */
  pins() {
    return [];
  }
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
