// Builds and patches the document. Text goes in as text nodes only, so no name can become markup.

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

/**
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {HTMLElement[]}
 */
export function all(selector, root = document) {
  return /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
}

/**
 * The first match of a selector that the templates always provide.
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {HTMLElement}
 */
export function one(selector, root = document) {
  const node = root.querySelector(selector);
  if (!(node instanceof HTMLElement)) throw new Error(`the page lacks ${selector}`);
  return node;
}

/**
 * Makes an element look like another, keeping the nodes that both have. Focus, open menus and
 * whatever scripts have put inside a data-owned element thus outlive an update.
 * @param {Element} old
 * @param {Element} fresh
 */
export function patch(old, fresh) {
  if (old.hasAttribute("data-owned")) return;
  const isBeingTyped = old === document.activeElement && old.getAttribute("value") === fresh.getAttribute("value");
  for (const { name } of [...old.attributes]) {
    if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const wanted = fresh instanceof HTMLSelectElement ? fresh.value : "";
  patchChildren(old, fresh);
  if (old instanceof HTMLSelectElement && old.value !== wanted) old.value = wanted;
  if (old instanceof HTMLInputElement) {
    old.checked = old.defaultChecked;
    if (old.type !== "checkbox" && !isBeingTyped) old.value = old.defaultValue;
  }
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function patchChildren(old, fresh) {
  const named = new Map([...old.children].filter((child) => child.id).map((child) => [child.id, child]));
  /** @type {ChildNode | null} */
  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const id = idOf(child);
    const twin = id ? named.get(id) : next && !idOf(next) && next.nodeName === child.nodeName ? next : undefined;
    if (!twin) {
      old.insertBefore(child, next);
      continue;
    }
    while (next && next !== twin) next = drop(next);
    if (next) next = next.nextSibling;
    else old.append(twin);
    if (twin instanceof Element && child instanceof Element) patch(twin, child);
    else if (twin.nodeValue !== child.nodeValue) twin.nodeValue = child.nodeValue;
  }
  while (next) next = drop(next);
}

/**
 * @param {Node} node
 * @returns {string}
 */
function idOf(node) {
  return node instanceof Element ? node.id : "";
}

/**
 * Removes a node and returns the one after it.
 * @param {ChildNode} node
 * @returns {ChildNode | null}
 */
function drop(node) {
  const after = node.nextSibling;
  node.remove();
  return after;
}
