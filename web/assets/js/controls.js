// Links, menus and buttons change the address and nothing else.

import { address, changed, parse, saved, toggled, visit } from "./address.js";
import { holds } from "./archive.js";
import { all, one } from "./dom.js";

/**
 * The address at which a control has the given value. Its data-clears names the keys that this
 * leaves without meaning, and an option's data-sets is a query of those that change along with it.
 * @param {HTMLElement & {name: string}} control
 * @param {string} value
 * @returns {URL}
 */
function target(control, value) {
  const option = all("option", control).find((option) => option.getAttribute("value") === value);
  const along = Object.fromEntries(new URLSearchParams(option?.dataset.sets));
  const url = "toggle" in control.dataset ? toggled(control.name, value) : changed({ ...along, [control.name]: value });
  for (const key of control.dataset.clears?.split(" ") ?? []) url.searchParams.delete(key);
  return url;
}

/**
 * Where a link leads, with what the reader has chosen since its page was made.
 * @param {string} href
 * @returns {URL}
 */
function destination(href) {
  const url = parse(href);
  const [made, now] = [parse(one("#page").dataset.address || "/").searchParams, address().searchParams];
  if (url.searchParams.get("experiment") !== made.get("experiment") || !(saved || made.has("experiment"))) return url;
  for (const key of new Set([...made.keys(), ...now.keys()])) {
    if (String(url.searchParams.getAll(key)) !== String(made.getAll(key))) continue;
    url.searchParams.delete(key);
    for (const value of now.getAll(key)) url.searchParams.append(key, value);
  }
  return url;
}

/** @param {Event} event */
export function onChange({ target: control }) {
  if (control instanceof HTMLInputElement && control.type === "checkbox") {
    visit(target(control, (control.checked ? control.dataset.on : control.dataset.off) ?? ""));
  } else if (control instanceof HTMLSelectElement || control instanceof HTMLInputElement) {
    visit(target(control, control.value));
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
    else if (control.name) visit(target(control, control.value));
    return;
  }
  const href = control?.getAttribute("href") ?? "";
  const ordinary = event.button === 0 && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (!href.startsWith("/") || !(ordinary || saved)) return;
  event.preventDefault();
  if (control?.hasAttribute("download"))
    download(href).catch((error) => notify(`The download failed: ${error.message}`));
  else visit(destination(href));
}

/**
 * Fetches the file first, since a browser does not say why a download failed.
 * @param {string} href
 */
async function download(href) {
  notify("");
  const response = await fetch(href);
  if (!response.ok) throw new Error(await response.text());
  const file = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), {
    href: file,
    download: decodeURIComponent(response.headers.get("File-Name") ?? ""),
  }).click();
  setTimeout(() => URL.revokeObjectURL(file), 60_000);
}

/** @param {string} text empty to hide the notice */
export function notify(text) {
  Object.assign(one("#notice"), { textContent: text, hidden: !text });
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

/** Throws away what the reader has typed and not entered. */
export function resetBoxes() {
  for (const box of all('input[type="search"]')) {
    if (box instanceof HTMLInputElement) box.value = box.defaultValue;
  }
}

/** Sets the controls that depend on more than the server knows. */
export function settleControls() {
  const query = address().searchParams;
  /** @type {(keys?: string) => boolean} */
  const hasAny = (keys = "") => keys.split(" ").some((key) => query.has(key));
  for (const node of all("[data-needs]")) node.hidden = !hasAny(node.dataset.needs);
  for (const node of all("[data-until]")) node.hidden = hasAny(node.dataset.until);
  if (!saved) return;
  // Another problem is worth the loss of a choice, as another page is.
  for (const control of all('select:not([name="problem"]), input, button[name]')) {
    if (control instanceof HTMLSelectElement) {
      for (const option of control.options) option.disabled = !option.selected && !holds(target(control, option.value));
    } else if (control instanceof HTMLInputElement) {
      if (control.name === "theory") control.checked = query.get("theory") !== "off";
      control.disabled = !holds(target(control, (control.checked ? control.dataset.off : control.dataset.on) ?? ""));
    } else if (control instanceof HTMLButtonElement) {
      control.disabled = !holds(target(control, control.value));
    }
  }
}
