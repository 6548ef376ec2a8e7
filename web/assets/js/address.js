// The address holds all that a reader has chosen. A saved report keeps it after the "#".

/** Whether this is a report saved as one file, with no server behind it. */
export const saved = document.getElementById("archive") !== null;

/** @returns {URL} */
export function address() {
  if (!saved) return new URL(location.href);
  return parse(location.hash.startsWith("#/") ? location.hash.slice(1) : "/overview");
}

/**
 * @param {string} target a path with a query
 * @returns {URL}
 */
export function parse(target) {
  return new URL(target, saved ? "saved:/" : location.href);
}

/**
 * @param {URL} url
 * @param {boolean} replace whether Back skips the present address
 */
export function remember(url, replace) {
  history[replace ? "replaceState" : "pushState"](null, "", (saved ? "#" : "") + url.pathname + url.search);
}

/**
 * The present address with some keys changed. An empty value restores a key's default.
 * @param {Record<string, string>} changes
 * @returns {URL}
 */
export function changed(changes) {
  const url = address();
  for (const [key, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(key, value);
    else url.searchParams.delete(key);
  }
  return url;
}

/**
 * The present address with values of a repeated key added, or removed if all are there.
 * @param {string} key
 * @param {...string} values
 * @returns {URL}
 */
export function toggled(key, ...values) {
  const url = address();
  const absent = values.filter((value) => !url.searchParams.has(key, value));
  for (const value of absent) url.searchParams.append(key, value);
  for (const value of absent.length ? [] : values) url.searchParams.delete(key, value);
  return url;
}

/**
 * Asks for another view; main.js shows it.
 * @param {URL} url
 */
export function visit(url) {
  dispatchEvent(new CustomEvent("visit", { detail: { url } }));
}
