// The game's record: numbered moves with their variations, and what the review says of them.

import { button, byId, html, patch } from "../dom.js";
import { plural, sides } from "../format.js";

/** @import {Judgement, Judgements, Mistake} from "../game/review.js" */
/** @import {GameNode} from "../game/tree.js" */

/** The node that was last scrolled to. @type {GameNode | undefined} */
let followed;

/** The side that played the move to `node`. @param {GameNode} node */
function player(node) {
  return sides(node.position)[1];
}

/** @param {GameNode} node */
function name({ move, number }) {
  return move === "pass" || number < 1 ? move : `${number}. ${move}`;
}

/** @param {Mistake} mistake */
function lost({ loss, isProven }) {
  return `${isProven ? "−" : "≈−"}${loss}`;
}

/**
 * The line that starts with `first`, with each variation below the move that it replaces.
 * @param {GameNode | undefined} first
 * @param {GameNode} current
 * @param {Judgements} judged
 * @returns {HTMLElement[]}
 */
function line(first, current, judged) {
  const parts = [];
  for (let node = first; node; node = node.next) {
    const { id, move, number } = node;
    const { mistake, turn } = judged.get(node) ?? {};
    const kind = `ply ${player(node).toLowerCase()}${turn ? " turning" : ""}`;
    parts.push(
      button(
        { class: kind, "data-key": id, "data-node": id, "aria-current": node === current },
        move !== "pass" && number > 0 && html("small", {}, `${number}`),
        move,
        mistake && html("sup", {}, lost(mistake)),
      ),
    );
    const { ending, parent, children } = node;
    const hasResult = ending?.result && node.legal.length > 0;
    if (hasResult)
      parts.push(html("b", { class: "result", "data-key": `end ${id}` }, ending.result));
    const others = node === parent?.next ? parent.children.slice(1) : [];
    for (const other of [...others, ...(ending ? children : [])]) {
      const attributes = { class: "variation", "data-key": `from ${other.id}` };
      parts.push(html("div", attributes, ...line(other, current, judged)));
    }
  }
  return parts;
}

/**
 * @param {GameNode} root
 * @param {GameNode} current
 * @param {Judgements} judged
 */
export function drawRecord(root, current, judged) {
  const list = byId("history");
  patch(list, ...line(root.children[0], current, judged));
  byId("promote").hidden = current.isOnMainLine();
  byId("prune").hidden = !current.parent;
  if (followed === current) return;
  followed = current;
  // Only the list scrolls. The page must not move under a finger.
  const top = list.querySelector("[aria-current]")?.getBoundingClientRect().top ?? -Infinity;
  const [box, margin] = [list.getBoundingClientRect(), 32];
  const beyond = Math.min(0, top - box.top) + Math.max(0, top + margin - box.bottom);
  list.scrollTop = Math.max(0, list.scrollTop + beyond);
}

/**
 * A button that plays `move` in place of the move to `node`.
 * @param {GameNode} node
 * @param {string} move
 */
function instead(node, move) {
  return button({ class: "inline better", "data-instead": `${node.id} ${move}` }, move);
}

/** A button that shows the position after the move to `node`. @param {GameNode} node */
function link(node, suffix = "") {
  return button({ class: "inline", "data-node": node.id }, name(node) + suffix);
}

/**
 * What the review says of the move to `node`.
 * @param {GameNode} node
 * @param {Partial<Judgement>} judgement
 */
function remark(node, { mistake, turn }) {
  const better = turn?.better ?? mistake?.better;
  if (!better) return [];
  const harm = mistake
    ? `loses ${mistake.isProven ? "" : "about "}${plural(mistake.loss, "disc")}`
    : `${turn?.proven ? "" : "probably "}changes the result`;
  return [`${player(node)}’s ${node.move} ${harm}. Better is `, instead(node, better)];
}

/** Where the reviewed line to `end` was lost. @param {GameNode} end */
function turningPoint(end) {
  const turn = end.ending?.turn;
  const node = turn && end.reviewed()[turn.index + 1];
  if (!turn || !node) return turn === null ? ["No move was found to turn the result."] : [];
  return [
    html("b", {}, turn.to === "loss" ? "The losing move" : "The missed win"),
    " ",
    html(
      "span",
      { class: `state ${turn.proven ? "proven" : ""}` },
      turn.proven ? "proven" : "likely",
    ),
    ` ${player(node)}’s `,
    link(node),
    ` made a ${turn.from} a ${turn.to}. Better is `,
    instead(node, turn.better),
  ];
}

/**
 * The discs that each side lost on the line to `end`, and its worst moves.
 * @param {GameNode} end
 * @param {Judgements} judged
 */
function totals(end, judged) {
  const nodes = end.reviewed().slice(1);
  const mistakes = nodes.flatMap((node) => {
    const mistake = judged.get(node)?.mistake;
    return mistake ? [{ node, ...mistake }] : [];
  });
  const isExact = (/** @type {GameNode | undefined} */ node) => {
    const known = node && judged.get(node)?.known;
    return known && known.lower === known.upper;
  };
  const [black, white] = ["Black", "White"].map((side) => {
    const own = mistakes.filter(({ node }) => player(node) === side);
    const total = own.reduce((sum, { loss }) => sum + loss, 0);
    const choices = nodes.filter(
      (node) => player(node) === side && node.parent?.legal.length !== 1,
    );
    const isProven = choices.every((node) => isExact(node) && isExact(node.parent));
    if (own.length === 0) return isProven ? "nothing" : "nothing that was found";
    return `${isProven ? "" : "about "}${plural(total, "disc")}`;
  });
  const worst = mistakes.toSorted((a, b) => b.loss - a.loss).slice(0, 3);
  return [
    mistakes.length
      ? `Black lost ${black}, and White ${white}. Costliest: `
      : "No mistake was found.",
    ...worst.flatMap((mistake) => [link(mistake.node, ` ${lost(mistake)}`), " "]),
  ];
}

/**
 * @param {GameNode} current
 * @param {Judgements} judged
 */
export function drawReview(current, judged) {
  const end = current.reviewedEnd();
  patch(byId("remark"), ...remark(current, judged.get(current) ?? {}));
  patch(byId("turning"), ...(end ? turningPoint(end) : []));
  patch(byId("summary"), ...(end ? totals(end, judged) : []));
}
