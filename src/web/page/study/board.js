// The board: discs, and what is known of each legal move on its square.

import { button, byId, html, patch } from "../dom.js";
import { signed, spell } from "../format.js";
import { likely } from "../game/knowledge.js";
import { count, isBlackToMove, squareNames, squares, widthOf } from "../game/rules.js";

/** The position on show and the one before it, so that the discs that change can turn over. */
let [shown, previous] = ["", ""];

/**
 * The value of `move`. A proof has a box around it, and an estimate has none.
 * @param {Known} known
 * @param {KnownMove} move
 */
export function mark(known, move) {
  const { kind, text } = spell(move, squares(known.position));
  if (!move.estimate) {
    const isBest = kind === "exact" && move.lower === known.upper;
    return html("span", { class: `mark ${isBest ? "best" : kind}` }, text);
  }
  const isFavourite = known.moves.every((other) => (likely(other) ?? -99) <= (likely(move) ?? 0));
  return html(
    "span",
    { class: `mark estimate${isFavourite ? " favourite" : ""}` },
    html("span", {}, html("i", {}, "≈"), signed(move.estimate.score)),
    kind === "bound" && html("small", {}, text.replace("\n", " ")),
  );
}

/**
 * @typedef {object} Scene
 * @property {string} position
 * @property {string[]} playable the squares that can be clicked
 * @property {Known} [known] if the moves' values are to be shown
 * @property {string} [latest] the move that led here
 * @property {string} [better] what should have been played in its place
 * @property {string} [next] the move that the game goes on with
 * @property {Tags} [tags]
 * @property {boolean} [isEdited]
 * @property {boolean} [isOver]
 */

/**
 * @param {Scene} scene
 * @param {string} name
 * @param {number} index
 */
function cell({ position, playable, known, latest, better, next, isEdited }, name, index) {
  const colour = { X: "black", O: "white" }[position.charAt(index)];
  const isFlipped = previous[index] === (colour === "black" ? "O" : "X");
  const move = known?.moves.find(({ move }) => move === name);
  const isPlayable = playable.includes(name);
  const disc = `disc ${colour}${name === latest ? " latest" : ""}${isFlipped ? " flipped" : ""}`;
  const value = known && move && mark(known, move);
  const spoken = value?.textContent.replace("≈", "about ").replace("?", "unknown");
  return button(
    {
      id: name,
      class: `cell${name === better ? " better" : ""}${name === next ? " next" : ""}`,
      "data-square": name,
      "aria-label": `${name}, ${colour ?? spoken ?? "empty"}`,
      disabled: !isPlayable,
    },
    colour ? html("i", { class: disc }) : value,
    !colour && !value && isPlayable && !isEdited && html("span", { class: "mark legal" }),
  );
}

/** @param {Scene} scene */
export function drawBoard(scene) {
  const { position, playable, tags } = scene;
  const [board, width] = [byId("board"), widthOf(position)];
  if (position !== shown) [shown, previous] = [position, shown];
  if (previous.length !== shown.length) previous = "";
  const labels = (/** @type {string} */ all) =>
    [...all.slice(0, width)].map((label) => html("span", {}, label));
  patch(byId("columns"), ...labels("abcdefgh"));
  patch(byId("rows"), ...labels("12345678"));

  const hadFocus = board.querySelector(":focus-visible");
  board.style.setProperty("--width", `${width}`);
  patch(board, ...squareNames(width).map((name, index) => cell(scene, name, index)));
  board.dataset.position = position;
  byId("pass").hidden = playable[0] !== "pass";
  byId("empties").hidden = playable[0] === "pass";
  if (hadFocus?.matches(":disabled") && playable[0]) byId(playable[0]).focus();

  for (const [id, symbol, name] of /** @type {const} */ ([
    ["black", "X", tags?.black ?? "Black"],
    ["white", "O", tags?.white ?? "White"],
  ])) {
    const isToMove = isBlackToMove(position) === (symbol === "X");
    byId(id).classList.toggle("to-move", !scene.isOver && isToMove);
    patch(
      byId(id),
      html("i", { class: `disc ${id}` }),
      html("bdi", { class: Boolean(tags?.[id]) && "named", title: name }, name),
      html("b", {}, `${count(position, symbol)}`),
    );
  }
  patch(byId("empties"), `${count(position, "-")} empty`);
}
