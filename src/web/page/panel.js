// Beside the board: the verdict, the legal moves, and the game so far.

import { mark } from "./board.js";
import { byId, html, refill } from "./dom.js";
import { isBlackToMove, spell, squares, verdict } from "./format.js";

/**
 * @param {Known} known
 * @param {(move: string) => void} play
 */
export function drawValue(known, play) {
  const { kind, text } = spell(known, squares(known));
  byId("value").className = `mark ${kind}`;
  byId("value").textContent = text;
  byId("verdict").textContent = verdict(known);
  const turn = `${isBlackToMove(known) ? "Black" : "White"} to move`;
  const parts = [known.moves.length ? turn : "The game is over"];
  if (known.moves.length && kind !== "unknown") {
    parts.push(known.imported ? "rests on imported values" : "proven");
  }
  byId("detail").textContent = parts.join(" · ");
  refill(
    byId("moves"),
    known.moves.map((move) => {
      const button = html("button", { type: "button" }, move.move, mark(known, move));
      button.onclick = () => play(move.move);
      return button;
    }),
  );
}

/** @param {Review} review */
function summarise({ black, white, turning_point: turn }) {
  /** @param {Review["black"]} side */
  const lost = ({ loss, estimated_loss: more }) => (more ? `about ${loss + more}` : `${loss}`);
  const totals = `Black lost ${lost(black)} discs and White ${lost(white)}.`;
  if (!turn) return `${totals} No move was found to turn the result.`;
  const move = `${turn.side === "X" ? "Black" : "White"}’s ${turn.move}`;
  const change = `${turn.proven ? "" : "probably "}made a ${turn.from} a ${turn.to}`;
  return `${totals} At move ${turn.number}, ${move} ${change}.`;
}

/**
 * @param {Game} game
 * @param {number} ply
 * @param {Review | null} review
 * @param {(ply: number) => void} goTo
 */
export function drawHistory(game, ply, review, goTo) {
  const key = "Solid is proven, dotted and ~ estimated; red bars are discs lost.";
  byId("summary").textContent = review ? `${summarise(review)} ${key}` : "Proven values for Black.";
  refill(
    byId("history"),
    game.moves.map((move, index) => {
      const button = html(
        "button",
        { type: "button", "aria-current": `${index + 1 === ply}` },
        move,
      );
      const step = review?.moves[index];
      if (step?.loss) button.append(html("sup", {}, `−${step.loss}`));
      if (step?.estimated_loss) button.append(html("sup", {}, `~${step.estimated_loss}`));
      button.classList.toggle("turning", review?.turning_point?.index === index);
      button.onclick = () => goTo(index + 1);
      return button;
    }),
  );
}
