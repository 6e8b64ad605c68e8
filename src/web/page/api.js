// Calling the server, and asking the user for a token when it wants one.

import { byId } from "./dom.js";

const TOKEN = "outflank-token";

/** @returns {boolean} */
export function hasToken() {
  return sessionStorage.getItem(TOKEN) !== null;
}

/**
 * Asks for a token, and starts the page again with it.
 * @param {string} reason
 */
export function askForToken(reason) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("sign-in"));
  byId("token-help").textContent = reason;
  byId("token-form").onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.setItem(TOKEN, /** @type {HTMLInputElement} */ (byId("token")).value.trim());
    location.reload();
  };
  byId("change-token").hidden = false;
  if (!dialog.open) dialog.showModal();
}

/**
 * @param {string} path
 * @param {{method?: string, headers?: Record<string, string>, body?: string}} request
 */
async function call(path, request) {
  const token = sessionStorage.getItem(TOKEN);
  const headers = { ...request.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`api/${path}`, { ...request, headers }).catch(() => {
    throw new Error("The server does not answer. It may have finished or been stopped.");
  });
  const body = await response.json().catch(() => ({}));
  if (response.status === 401) {
    askForToken(token ? "That token is not known here." : "It is kept until this tab is closed.");
  }
  if (!response.ok) throw new Error(body.error ?? `${response.status} ${response.statusText}`);
  return body;
}

/**
 * @template Reply
 * @param {string} path
 * @param {Record<string, string | number>} fields
 * @returns {Promise<Reply>}
 */
export function get(path, fields = {}) {
  const query = new URLSearchParams(Object.entries(fields).map(([name, v]) => [name, `${v}`]));
  return call(`${path}?${query}`, {});
}

/**
 * @template Reply
 * @param {string} path
 * @param {Record<string, string | number>} fields
 * @returns {Promise<Reply>}
 */
export function post(path, fields) {
  const headers = { "Content-Type": "application/json" };
  return call(path, { method: "POST", headers, body: JSON.stringify(fields) });
}
