// A review as it stands now: the remarks that the server made, corrected by every later proof.

import { opposite } from "../format.js";
import { intersect, within } from "./knowledge.js";

/** @import {Knowledge} from "./knowledge.js" */
/** @import {GameNode} from "./tree.js" */

/**
 * @typedef {object} Mistake
 * @property {number} loss
 * @property {string} better
 * @property {boolean} isProven whether the loss is
 * @property {{from: string, to: string, isProven: boolean}} [turn] if it changed the result
 */

/**
 * @typedef {object} Judgement
 * @property {Known} known
 * @property {number} [score] the value for the side to move, or else the review's estimate
 * @property {Mistake} [mistake] about the move that led here
 */

/** @typedef {Map<GameNode, Judgement>} Judgements */

/**
 * Keeps the server's review of `line` on its nodes.
 * @param {GameNode[]} line
 * @param {Review} review
 */
export function annotate(line, { moves, end, turning_point: turn }) {
  [...moves, end].forEach(({ value, estimate }, index) => {
    const [node, played, score] = [line[index], moves[index - 1], value ?? estimate?.score];
    if (!node || score === undefined) return;
    node.remark = { score };
    if (!played?.mistake || !played.better) return;
    const loss = played.loss ?? played.estimated_loss ?? 0;
    Object.assign(node.remark, { better: played.better, loss, isTurn: turn?.index === index - 1 });
  });
}

/** @param {number} score */
function result(score) {
  return score > 0 ? "win" : score < 0 ? "loss" : "draw";
}

/** How much better the move to `node` now looks than it did in the review. */
function gain(/** @type {GameNode} */ node, /** @type {Judgement | undefined} */ now) {
  return node.remark && now?.score !== undefined ? node.remark.score - now.score : 0;
}

/**
 * The score at `node`, where the game went on to `next`.
 * @param {GameNode} node
 * @param {Known} known
 * @param {GameNode | undefined} next
 * @param {Judgements} judged
 */
function score({ remark }, known, next, judged) {
  if (known.lower === known.upper) return known.lower;
  if (!remark) return undefined;
  const change = next ? gain(next, judged.get(next)) : 0;
  // The score was that of the move played, unless there was a better one.
  const loss = next?.remark?.loss ?? 0;
  return within(remark.score + (loss ? Math.max(0, change - loss) : change), known);
}

/**
 * @param {GameNode} node
 * @param {Judgement} before
 * @param {Judgement} after
 * @returns {Mistake | undefined}
 */
function mistake(node, before, after) {
  const { known } = before;
  const find = (/** @type {string | undefined} */ name) =>
    known.moves.find(({ move }) => move === name);
  const played = intersect(opposite(after.known), find(node.move));
  const [least, most] = [known.lower - played.upper, known.upper - played.lower];
  const better = least > 0 ? (known.move ?? node.remark?.better) : node.remark?.better;
  if (!better || known.moves.length === 1) return undefined;
  const estimated = (node.remark?.loss ?? 0) - gain(node, after);
  const upper = least > 0 ? most : (find(better)?.upper ?? 0) - played.lower;
  const loss = within(estimated, { lower: least, upper });
  if (loss <= 0) return undefined;

  const isDecided = (/** @type {Bounds} */ { lower, upper }) => result(lower) === result(upper);
  const isProven = isDecided(known) && isDecided(played);
  const [from, to] = isProven
    ? [known.lower, played.lower]
    : [before.score ?? 0, -(after.score ?? 0)];
  const hasTurned = Math.sign(from) > Math.sign(to) && (isProven || node.remark?.isTurn);
  const turn = hasTurned ? { from: result(from), to: result(to), isProven } : undefined;
  return { loss, better, isProven: least === most, turn };
}

/**
 * Judges `node` and all below it.
 * @param {GameNode} node
 * @param {Knowledge} knowledge
 * @param {Judgements} judged
 * @returns {Judgements}
 */
export function judge(node, knowledge, judged = new Map()) {
  for (const child of node.children) judge(child, knowledge, judged);
  const [known, next] = [knowledge.of(node), node.children.find(({ remark }) => remark)];
  const judgement = { known, score: score(node, known, next, judged) };
  for (const child of node.children) {
    const after = judged.get(child);
    if (after) after.mistake = mistake(child, judgement, after);
  }
  return judged.set(node, judgement);
}
