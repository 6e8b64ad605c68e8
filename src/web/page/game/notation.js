// A tree as text. As in PGN, a variation stands in parentheses after the move that it replaces.

import { count, finalScore, isBlackToMove } from "./rules.js";
import { newGame } from "./tree.js";

/** @import {GameNode, GameTree} from "./tree.js" */

export const TAGS = /** @type {const} */ (["event", "date", "black", "white"]);

/**
 * The words of the line that starts with `first`, and of its variations.
 * @param {GameNode | undefined} first
 * @param {(node: GameNode, isResumed: boolean) => string} name `isResumed` is whether the move
 *   starts a line or follows a variation
 * @returns {string[]}
 */
function words(first, name) {
  const found = [];
  for (let node = first, isResumed = true; node; node = node.next) {
    const variations = node === node.parent?.next ? node.parent.children.slice(1) : [];
    found.push(name(node, isResumed), ...variations.flatMap((v) => ["(", ...words(v, name), ")"]));
    // A move past the end has none to replace, so its variation repeats the last one.
    for (const past of node.ending ? node.children : []) {
      found.push("(", name(node, true), ...words(past, name), ")");
    }
    isResumed = variations.length > 0 || node.move === "pass";
  }
  return found;
}

/** All the moves below `root`, joined. @param {GameNode} root */
export function writeMoves(root) {
  return words(root.children[0], ({ move }) => move).join("");
}

/**
 * Adds the moves of `text` below `root`, and gives the last. Passes may be left out.
 * @param {GameNode} root
 * @param {string} text
 */
export function readMoves(root, text) {
  let node = root;
  /** @type {GameNode[]} */
  const outer = [];
  for (const word of text.toLowerCase().match(/pass|[a-z]\d|\S/gu) ?? []) {
    if (word === "(" && node.parent) {
      outer.push(node);
      node = node.parent;
    } else if (word === ")") {
      node = outer.pop() ?? node;
    } else {
      node = (word !== "pass" && node.legal[0] === "pass" ? node.play("pass") : node).play(word);
    }
  }
  return node;
}

/**
 * A game as the server has read it. One with a result or with players is over where it ends.
 * @param {ListedGame} listed
 */
export function toTree(listed) {
  const { start, moves, variations = [], result, black, white, event, date, dealt } = listed;
  const game = newGame(start, { black, white, event, date, dealt });
  const end = readMoves(game.root, moves);
  for (const line of variations) readMoves(game.root, line);
  const isOver = result || black || white || end.children.length > 0;
  if (isOver && end.parent) end.ending = { result: result ?? undefined };
  return game;
}

/** The line through `node` to its end, without passes. @param {GameNode} node */
export function toMoveList(node) {
  const { q, moves } = node.end().fields();
  const list = moves.replaceAll("pass", "");
  return q === "start" ? list : `${q}; ${list}`.replace(/; $/, "");
}

/**
 * Black's discs and White's, with the empty squares going to the winner. A game that was not played
 * out has the result of its record.
 * @param {GameNode} end
 */
export function result({ position, legal, ending }) {
  if (legal.length > 0) return ending?.result ?? "*";
  const all = position.length - 2;
  const black = (all + (isBlackToMove(position) ? 1 : -1) * finalScore(position)) / 2;
  return `${black}-${all - black}`;
}

/** @param {GameTree} game */
export function toPgn({ root, tags }) {
  const { q, size } = root.fields();
  const pairs = [
    ...TAGS.map((tag) => [tag.charAt(0).toUpperCase() + tag.slice(1), tags[tag] ?? "?"]),
    ["Result", result(root.end())],
    ...(size === 8 ? [] : [["BoardSize", `${size}`]]),
    ...(q === "start" && root.children.length > 0 ? [] : [["FEN", root.position]]),
  ];
  const escaped = (text = "") => text.replace(/["\\]/g, "\\$&").replace(/\s/g, " ");
  const head = pairs.map(([name, value]) => `[${name} "${escaped(value)}"]\n`).join("");
  // Othello's PGN leaves passes out, and numbers the discs placed in pairs.
  const body = words(root.children[0], ({ move, position }, isResumed) => {
    const placed = count(root.position, "-") - count(position, "-");
    const number = placed % 2 ? `${(placed + 1) / 2}. ` : isResumed ? `${placed / 2}... ` : "";
    return move === "pass" ? "" : number + move.toUpperCase();
  });
  const line = [...body.filter(Boolean), result(root.end())].join(" ");
  const tight = line.replaceAll("( ", "(").replaceAll(" )", ")");
  return `${head}\n${tight.replace(/(.{1,78})(?: |$)/g, "$1\n")}`;
}
