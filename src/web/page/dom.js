// Making elements. Strings only ever become text, so nothing from the server can be markup.

/** @typedef {Record<string, string | number>} Attributes */

const NOTICE_MILLISECONDS = 7000;
let noticeTimer = 0;

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/** @param {string} id */
export function buttonById(id) {
  return /** @type {HTMLButtonElement} */ (byId(id));
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Replaces the children of `parent`. If one had the focus, the one in its place gets it.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} children
 */
export function refill(parent, children) {
  const focused = [...parent.children].findIndex((child) => child.contains(document.activeElement));
  parent.replaceChildren(...children);
  const heir = focused < 0 ? undefined : (children[focused] ?? children.at(-1));
  (heir?.querySelector("a") ?? heir)?.focus({ preventScroll: true });
}

/**
 * Shows a message or an error for a few seconds, or with nothing, takes it away.
 * @param {unknown} [message]
 */
export function notify(message) {
  const notice = byId("notice");
  notice.textContent = message instanceof Error ? message.message : `${message ?? ""}`;
  notice.hidden = !message;
  clearTimeout(noticeTimer);
  if (message) noticeTimer = setTimeout(notify, NOTICE_MILLISECONDS);
}
