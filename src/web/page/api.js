// Calling the server.

import { answered, refused, silent, token } from "./connection.js";
import { sleep } from "./dom.js";

/** A lookup that takes longer than this is taken for an outage. */
const PATIENCE_MILLISECONDS = 5000;

/** The server is not there. */
export class Outage extends Error {}

/** @typedef {Record<string, string | number | boolean>} Fields */

/** @param {Fields} fields */
function query(fields) {
  return new URLSearchParams(Object.entries(fields).map(([name, value]) => [name, `${value}`]));
}

/**
 * The browser's errors for a lost connection say nothing useful.
 * @param {unknown} error
 * @returns {never}
 */
function rethrow(error) {
  if (error instanceof DOMException && error.name === "AbortError") throw error;
  throw new Outage("the server does not answer");
}

/**
 * @param {string} path
 * @param {RequestInit & {headers?: Record<string, string>}} request
 */
async function call(path, request) {
  const headers = { ...request.headers, ...(token() && { Authorization: `Bearer ${token()}` }) };
  const response = await fetch(`api/${path}`, { ...request, headers }).catch(rethrow);
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  if (response.status === 401 || (response.status === 403 && path.startsWith("info"))) {
    refused(response.status, error);
  }
  // A proxy's own error page has no message of ours, and means that the server is not there.
  const message = error ?? `the server does not answer (${response.status})`;
  throw new Error(message, { cause: error && response.status });
}

/**
 * Asks for something that needs no search. If no answer comes, the page says so until one does.
 * @template Reply
 * @param {string} path
 * @param {Fields} fields
 * @returns {Promise<Reply>}
 */
export async function get(path, fields = {}) {
  const late = setTimeout(silent, PATIENCE_MILLISECONDS);
  try {
    const signal = AbortSignal.timeout(6 * PATIENCE_MILLISECONDS);
    const reply = await (await call(`${path}?${query(fields)}`, { signal })).json().catch(rethrow);
    answered();
    return reply;
  } catch (error) {
    if (error instanceof Error && error.cause) answered();
    else silent();
    throw error;
  } finally {
    clearTimeout(late);
  }
}

/** Waits until the proof that the server was started for has ended. */
export async function awaitEnd() {
  for (;;) {
    const reply = await call("end", {})
      .then((response) => response.json())
      .catch(() => sleep(2000));
    if (reply?.ended) return;
  }
}

/**
 * The games in texts or files. `size` is the board for a move list that fits several.
 * @param {Blob[]} files
 * @param {number} size
 * @returns {Promise<GameList>}
 */
export async function readGames(files, size) {
  const headers = { "Content-Type": "application/octet-stream" };
  const [fields, body] = [
    { size, lengths: files.map((file) => file.size).join() },
    new Blob(files),
  ];
  return (await call(`games?${query(fields)}`, { method: "POST", headers, body })).json();
}

/**
 * Runs a search, and tells `onProgress` how it stands until it ends. `signal` cancels it.
 * @template Reply
 * @param {"GET" | "POST"} method
 * @param {string} path
 * @param {Fields} fields
 * @param {AbortSignal} signal
 * @param {(progress: any) => void} [onProgress]
 * @returns {Promise<Reply>}
 */
export async function search(method, path, fields, signal, onProgress) {
  const all = { ...fields, progress: true };
  const headers = { "Content-Type": "application/json" };
  const response = await (method === "GET"
    ? call(`${path}?${query(all)}`, { signal })
    : call(path, { method, headers, signal, body: JSON.stringify(all) }));
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const chunk = await reader?.read().catch(rethrow);
    signal.throwIfAborted();
    if (!chunk || chunk.done) throw new Error("the server stopped before the search ended");
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const message of lines.map((line) => JSON.parse(line))) {
      if (message.error) throw new Error(message.error);
      if (!message.progress) return message;
      onProgress?.(message.progress);
    }
  }
}
