// The game's record: numbered moves with their variations, and what the review says of them.

import { button, byId, html, patch } from "../dom.js";
import { plural, sides } from "../format.js";

/** @import {Judgements, Mistake} from "../game/review.js" */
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
  for (let node = first; node; node = node.children[0]) {
    const { id, move, number } = node;
    const mistake = judged.get(node)?.mistake;
    const kind = `ply ${player(node).toLowerCase()}${mistake?.turn ? " turning" : ""}`;
    parts.push(
      button(
        { class: kind, "data-key": id, "data-node": id, "aria-current": node === current },
        move !== "pass" && number > 0 && html("small", {}, `${number}`),
        move,
        mistake && html("sup", {}, lost(mistake)),
      ),
    );
    const [main, ...others] = node.parent?.children ?? [];
    for (const other of node === main ? others : []) {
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
 * @param {GameNode} current
 * @param {Judgements} judged
 */
export function drawReview(current, judged) {
  const nodes = current.end().path();
  const mistakes = nodes.flatMap((node) => {
    const mistake = judged.get(node)?.mistake;
    return mistake ? [{ node, ...mistake }] : [];
  });
  const here = mistakes.find(({ node }) => node === current);
  const amount = here && `${here.isProven ? "" : "about "}${plural(here.loss, "disc")}`;
  patch(
    byId("remark"),
    here && `${player(current)}’s ${current.move} loses ${amount}. Better is `,
    here && button({ class: "inline better", "data-instead": here.better }, here.better),
  );

  const isReviewed = nodes.length > 1 && nodes.every(({ remark }) => remark);
  byId("summary").hidden = !isReviewed;
  const [black, white] = ["Black", "White"].map((side) => {
    const own = mistakes.filter(({ node }) => player(node) === side);
    const total = own.reduce((sum, { loss }) => sum + loss, 0);
    if (own.length === 0) return "nothing that was found";
    return `${own.every(({ isProven }) => isProven) ? "" : "about "}${plural(total, "disc")}`;
  });
  const link = (/** @type {GameNode} */ node, suffix = "") =>
    button({ class: "inline", "data-node": node.id }, name(node) + suffix);
  const turned = mistakes.findLast(({ turn }) => turn);
  const worst = mistakes.toSorted((a, b) => b.loss - a.loss).slice(0, 3);
  patch(
    byId("summary"),
    mistakes.length ? `Black lost ${black}, and White ${white}. ` : "No mistake was found.",
    ...(turned?.turn
      ? [
          `${player(turned.node)}’s `,
          link(turned.node),
          `${turned.turn.isProven ? "" : " probably"} made a ${turned.turn.from} a ${turned.turn.to}. `,
        ]
      : []),
    worst.length > 0 && "Costliest: ",
    ...worst.flatMap((mistake) => [link(mistake.node, ` ${lost(mistake)}`), " "]),
  );
}
