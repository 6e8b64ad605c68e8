// The token, and the banner that stays up while the server refuses the page or does not answer.

import { byId, control, dialog, patch, sentence } from "./dom.js";

const TOKEN = "outflank-token";

let lastAnswer = new Date();
let isRefused = false;
let hasEnded = false;

export function token() {
  return sessionStorage.getItem(TOKEN);
}

/** @param {string} text */
function showBanner(text) {
  patch(byId("banner-text"), text);
  byId("banner").hidden = !text;
  byId("enter-token").hidden = !isRefused;
  document.body.classList.toggle("stale", Boolean(text));
}

export function answered() {
  lastAnswer = new Date();
  if (!isRefused) showBanner("");
}

/** The server has done what it was started for, so its silence is no outage. */
export function ended() {
  hasEnded = true;
  showBanner("");
  byId("ended").hidden = false;
}

export function silent() {
  if (isRefused || hasEnded) return;
  const isToday = lastAnswer.toDateString() === new Date().toDateString();
  const since = isToday ? lastAnswer.toLocaleTimeString() : lastAnswer.toLocaleString();
  showBanner(`No answer from the server since ${since}. This is what it last said.`);
}

/**
 * The server wants a token, or another one.
 * @param {number} status
 * @param {string} [cause]
 */
export function refused(status, cause = "") {
  if (isRefused) return;
  isRefused = true;
  const unknown = token() ? "That token is not known here." : "This server needs a token.";
  const reason = status === 401 ? unknown : sentence(cause);
  showBanner(reason);
  askForToken(reason);
}

/** @param {string} reason */
function askForToken(reason) {
  patch(byId("token-reason"), reason);
  dialog("sign-in").showModal();
}

export function connectToken() {
  byId("change-token").hidden = !token();
  byId("change-token").onclick = () => askForToken("Solving needs a submitter’s or an admin’s.");
  byId("enter-token").onclick = () => dialog("sign-in").showModal();
  byId("token-form").onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.setItem(TOKEN, control("token").value.trim());
    location.reload();
  };
}
