// Making and updating elements. Strings only ever become text, so no input can be markup.

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */
/** @typedef {Node | string | false | null | undefined} Child */

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/** A button or another control of a form. @param {string} id */
export function control(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {string} id */
export function dialog(id) {
  return /** @type {HTMLDialogElement} */ (byId(id));
}

/** @param {Child[]} children */
function toNodes(children) {
  return children.flatMap((child) =>
    child ? [typeof child === "string" ? new Text(child) : child] : [],
  );
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {string} value
 */
function setAttribute(element, name, value) {
  // The server's content security policy forbids the attribute, but not the property.
  if (name === "style" && element instanceof HTMLElement) element.style.cssText = value;
  else element.setAttribute(name, value);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes those that are false or undefined are left out
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) setAttribute(element, name, `${value}`);
  }
  element.append(...toNodes(children));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function button(attributes, ...children) {
  return html("button", { type: "button", ...attributes }, ...children);
}

/** @param {Node} node */
function keyOf(node) {
  return node instanceof Element ? node.getAttribute("data-key") : null;
}

/**
 * Gives `parent` these `children` by changing only what differs, so that a click, a selection or
 * the focus survives. A child with a `data-key` is matched by it, and any other by its place.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function patch(parent, ...children) {
  const [wanted, old] = [toNodes(children), [...parent.childNodes]];
  const keyed = new Map(old.map((node) => [keyOf(node), node]));
  const plain = old.filter((node) => keyOf(node) === null);
  const kept = wanted.map((node) => {
    const match = keyOf(node) === null ? plain.shift() : keyed.get(keyOf(node));
    return match?.nodeName === node.nodeName ? update(match, node) : node;
  });
  const staying = new Set(kept);
  for (const node of old) if (!staying.has(node)) node.remove();
  let next = parent.firstChild;
  for (const node of kept) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * @param {Node} node
 * @param {Node} model
 */
function update(node, model) {
  if (node.isEqualNode(model)) return node;
  if (node instanceof Element && model instanceof Element) {
    for (const name of node.getAttributeNames()) {
      if (!model.hasAttribute(name)) node.removeAttribute(name);
    }
    for (const { name, value } of model.attributes) {
      if (node.getAttribute(name) !== value) setAttribute(node, name, value);
    }
    patch(node, ...model.childNodes);
  } else {
    node.nodeValue = model.nodeValue;
  }
  return node;
}

/**
 * Calls `action` with the `data-NAME` of any element that has one and is clicked.
 * @param {string} name
 * @param {(value: string, event: MouseEvent) => unknown} action
 */
export function onClick(name, action) {
  document.addEventListener("click", (event) => {
    const clicked = event.target instanceof Element && event.target.closest(`[data-${name}]`);
    if (clicked) action(clicked.getAttribute(`data-${name}`) ?? "", event);
  });
}

/** An error or a message as a sentence. @param {unknown} message */
export function sentence(message) {
  const text = message instanceof Error ? message.message : `${message}`;
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!…]$/.test(text) ? "" : ".");
}

/**
 * Shows a message or an error beside the board. With nothing, it takes the message away.
 * @param {unknown} [message]
 */
export function notify(message) {
  const notice = byId("notice");
  patch(byId("notice-text"), message ? sentence(message) : "");
  notice.classList.toggle("failure", message instanceof Error);
  notice.hidden = !message;
  if (message) notice.scrollIntoView({ block: "nearest" });
}

/** @param {number} milliseconds */
export function sleep(milliseconds) {
  return new Promise((wake) => setTimeout(wake, milliseconds));
}
