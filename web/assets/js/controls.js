// Links, menus and buttons change the address and nothing else.

import { address, changed, parse, saved, toggled, visit } from "./address.js";
import { holds } from "./archive.js";
import { all } from "./dom.js";

/**
 * The address at which a control has the given value. Its data-clears names the keys that this
 * leaves without meaning; one that ends in a dot stands for all that start so.
 * @param {HTMLElement & {name: string}} control
 * @param {string} value
 * @returns {URL}
 */
function target(control, value) {
  const url = changed({ [control.name]: value });
  const cleared = control.dataset.clears?.split(" ") ?? [];
  for (const key of [...url.searchParams.keys()]) {
    if (cleared.some((name) => (name.endsWith(".") ? key.startsWith(name) : key === name))) url.searchParams.delete(key);
  }
  return url;
}

/** @param {Event} event */
export function onChange({ target: control }) {
  if (control instanceof HTMLInputElement && control.type === "checkbox") {
    visit(target(control, (control.checked ? control.dataset.on : control.dataset.off) ?? ""), control.name);
  } else if (control instanceof HTMLSelectElement || control instanceof HTMLInputElement) {
    visit(target(control, control.value), control.name);
  }
}

/** @param {MouseEvent} event */
export function onClick(event) {
  if (!(event.target instanceof Element)) return;
  const clicked = event.target;
  for (const menu of all("details.menu[open]")) {
    if (!menu.contains(clicked) || clicked.closest("a")) menu.removeAttribute("open");
  }
  const control = clicked.closest("a[href], button");
  if (control instanceof HTMLButtonElement) {
    if ("copy" in control.dataset) copy(control);
    else if ("reveal" in control.dataset) reveal(control.value);
    else if ("toggle" in control.dataset) visit(toggled(control.name, control.value), control.name);
    else if (control.name) visit(target(control, control.value), control.name);
    return;
  }
  const href = control?.getAttribute("href") ?? "";
  const ordinary = event.button === 0 && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (!href.startsWith("/") || control?.hasAttribute("download") || !(ordinary || saved)) return;
  event.preventDefault();
  const url = parse(href);
  // A saved page's links were written before anything was pinned.
  for (const pin of saved ? address().searchParams.getAll("pin") : []) url.searchParams.append("pin", pin);
  visit(url);
}

/** @param {string} id */
function reveal(id) {
  const section = document.getElementById(id);
  section?.scrollIntoView();
  section?.focus({ preventScroll: true });
}

/** @param {HTMLButtonElement} button */
async function copy(button) {
  const text = button.parentElement?.querySelector("pre");
  if (!text) return;
  getSelection()?.selectAllChildren(text);
  // Browsers give no clipboard to a page that is served over plain HTTP from another machine.
  await navigator.clipboard?.writeText(text.textContent ?? "");
  button.textContent = navigator.clipboard ? "Copied" : "Selected";
}

/** Sets the controls that depend on more than the server knows. */
export function settleControls() {
  const query = address().searchParams;
  for (const node of all("[data-needs]")) node.hidden = !query.has(node.dataset.needs ?? "");
  for (const node of all("[data-until]")) node.hidden = query.has(node.dataset.until ?? "");
  if (!saved) return;
  for (const control of all("select, input")) {
    if (control instanceof HTMLSelectElement) {
      for (const option of control.options) option.disabled = !option.selected && !holds(target(control, option.value), control.name);
    } else if (control instanceof HTMLInputElement) {
      if (control.name === "theory") control.checked = query.get("theory") !== "off";
      control.disabled = !holds(target(control, (control.checked ? control.dataset.off : control.dataset.on) ?? ""), control.name);
    }
  }
}
