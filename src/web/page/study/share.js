// The game as a link, a move list or PGN.

import { byId, control, dialog, html, onClick } from "../dom.js";
import { toMoveList, toPgn } from "../game/notation.js";

/** @import {Study} from "./study.js" */

/** Tells whether it could. Browsers allow it only on HTTPS and localhost. @param {string} text */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

/** @param {Study} study */
function address(study) {
  return new URL(study.link(), location.href).href;
}

/** @param {Study} study */
export function share(study) {
  control("as-link").value = address(study);
  control("as-moves").value = toMoveList(study.node);
  control("as-board").value = study.node.position;
  control("as-pgn").value = toPgn(study.game);
  byId("copied").textContent = "";
  dialog("share-dialog").showModal();
}

/** @param {Study} study */
export async function copyLink(study) {
  if (await copy(address(study))) study.tell("the link is copied", () => false);
  else share(study);
}

export function connectSharing() {
  onClick("copy", async (id) => {
    control(id).select();
    const isCopied = await copy(control(id).value);
    byId("copied").textContent = isCopied ? "Copied." : "It is selected, ready to be copied.";
  });
  byId("download").onclick = () => {
    const href = URL.createObjectURL(new Blob([control("as-pgn").value]));
    html("a", { href, download: "game.pgn" }).click();
    URL.revokeObjectURL(href);
  };
}
