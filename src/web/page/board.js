// The board: discs, and the value of each legal move on its square.

import { byId, html } from "./dom.js";
import { isBlackToMove, spell, squares } from "./format.js";

/** The cells that are on show, so that those that change can turn over. */
let shown = "";

/**
 * The value of `move`. It is best if it is proven to get all that the position can.
 * @param {Known} known
 * @param {Known["moves"][number]} move
 */
export function mark(known, move) {
  const { kind, text } = spell(move, squares(known));
  const isBest = move.lower === known.upper;
  return html("span", { class: `mark ${kind === "exact" && isBest ? "best" : kind}` }, text);
}

/**
 * @param {number} width
 * @param {(move: string) => void} play
 */
function layOut(width, play) {
  const columns = [..."abcdefgh".slice(0, width)];
  const rows = columns.map((_, row) => `${row + 1}`);
  byId("columns").replaceChildren(...columns.map((name) => html("span", {}, name)));
  byId("rows").replaceChildren(...rows.map((name) => html("span", {}, name)));
  const cells = rows.flatMap((row) =>
    columns.map((column) => {
      const cell = html("button", { class: "cell", id: column + row, type: "button" });
      cell.onclick = () => play(cell.id);
      return cell;
    }),
  );
  byId("board").style.setProperty("--width", `${width}`);
  byId("board").replaceChildren(...cells);
  shown = "";
}

/**
 * @param {Known} known
 * @param {string | undefined} latest the move that led here
 * @param {(move: string) => void} play
 */
export function drawBoard(known, latest, play) {
  const [board, cells] = [byId("board"), known.position.slice(0, squares(known))];
  if (board.children.length !== cells.length) layOut(Math.sqrt(cells.length), play);
  const hadFocus = board.querySelector(":focus-visible");
  board.querySelectorAll("button").forEach((cell, index) => {
    const move = known.moves.find(({ move }) => move === cell.id);
    const colour = { X: "black", O: "white" }[cells.charAt(index)];
    const disc = html("i", { class: `disc ${colour}` });
    disc.classList.toggle("latest", cell.id === latest);
    disc.classList.toggle(
      "flipped",
      /[XO]/.test(shown.charAt(index)) && shown[index] !== cells[index],
    );
    cell.replaceChildren(move ? mark(known, move) : colour ? disc : "");
    cell.disabled = !move;
    const value = cell.textContent === "?" ? "unknown" : cell.textContent;
    cell.ariaLabel = `${cell.id}, ${colour ?? (move ? value : "empty")}`;
  });
  shown = cells;

  const mustPass = known.moves[0]?.move === "pass";
  byId("pass").hidden = !mustPass;
  if (hadFocus?.matches(":disabled") && known.moves[0]) byId(known.moves[0].move).focus();
  for (const [id, symbol] of /** @type {const} */ ([
    ["black", "X"],
    ["white", "O"],
  ])) {
    const isToMove = known.moves.length > 0 && isBlackToMove(known) === (symbol === "X");
    byId(id).classList.toggle("to-move", isToMove);
    byId(id)
      .querySelector("b")
      ?.replaceChildren(`${cells.split(symbol).length - 1}`);
  }
  byId("empties").textContent = `${known.empties} empty`;
  board.dataset.position = known.position;
}
