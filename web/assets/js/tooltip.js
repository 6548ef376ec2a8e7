// The one tooltip that all charts share.

import { element, one } from "./dom.js";

/**
 * @typedef {object} Row
 * @property {string} label
 * @property {string} value
 * @property {string} [detail] a line of small print under it
 * @property {string} [colour]
 * @property {boolean} [strong]
 */

/**
 * @param {number} x in the viewport
 * @param {number} y
 * @param {string} title
 * @param {Row[]} rows
 * @param {string} [hint]
 */
export function showTooltip(x, y, title, rows, hint) {
  const tooltip = one("#tooltip");
  tooltip.replaceChildren(element("strong", "", title), ...rows.map(line));
  if (hint) tooltip.append(element("small", "", hint));
  tooltip.hidden = false;
  const gap = 16;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const left = x + gap + width < document.documentElement.clientWidth ? x + gap : x - gap - width;
  const top = y + gap + height < innerHeight ? y + gap : y - gap - height;
  tooltip.style.translate = `${Math.max(4, left)}px ${Math.max(4, top)}px`;
}

export function hideTooltip() {
  one("#tooltip").hidden = true;
}

/**
 * @param {Row} row
 * @returns {HTMLElement}
 */
function line({ label, value, detail, colour, strong }) {
  const name = element("span", "", label);
  if (colour) {
    const dot = element("i", "dot");
    dot.style.background = colour;
    name.prepend(dot);
  }
  const row = element("div", strong ? "nearest" : "", name, " ", element("b", "", value));
  if (detail) row.append(element("small", "", detail));
  return row;
}
