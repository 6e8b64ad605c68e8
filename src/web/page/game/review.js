// A review as it stands now: the remarks that the server made, corrected by every later proof.
// Its turning point is the server's alone to decide.

import { opposite } from "../format.js";
import { intersect, within } from "./knowledge.js";

/** @import {Knowledge} from "./knowledge.js" */
/** @import {GameNode} from "./tree.js" */

/**
 * @typedef {object} Mistake
 * @property {number} loss
 * @property {string} better
 * @property {boolean} isProven whether the loss is
 */

/**
 * @typedef {object} Judgement
 * @property {Known} known
 * @property {number} [score] the value for the side to move, or else the review's estimate
 * @property {Mistake} [mistake] about the move that led here
 * @property {TurningPoint} [turn] if that move is the turning point of the review on show
 */

/** @typedef {Map<GameNode, Judgement>} Judgements */

/**
 * Keeps the server's review of the line to `end` on its nodes. A variation's review leaves alone the
 * moves that it shares with another reviewed line.
 * @param {GameNode} end
 * @param {Review} review
 */
export function annotate(end, { moves, end: last, turning_point: turn, rivals }) {
  const line = end.path().slice(-1 - moves.length);
  const others = end.isOnMainLine()
    ? []
    : (end.path()[0]?.all() ?? []).filter((node) => node !== end);
  const shared = new Set(others.flatMap((node) => (node.ending?.rivals ? node.path() : [])));
  [...moves, last].forEach(({ value, estimate }, index) => {
    const [node, played, score] = [line[index], moves[index - 1], value ?? estimate?.score];
    if (!node || score === undefined || shared.has(node)) return;
    node.remark = { score };
    if (!played?.mistake || !played.better) return;
    const loss = played.loss ?? played.estimated_loss ?? 0;
    Object.assign(node.remark, { better: played.better, loss });
  });
  end.ending = { ...end.ending, rivals, turn };
}

/**
 * The rivals of the reviewed line to `end`, for the server to find its turning point again. They take
 * in what searches have proved for this page without saving it.
 * @param {GameNode} end
 * @param {Knowledge} knowledge
 */
export function currentRivals(end, knowledge) {
  const [line, words] = [end.reviewed(), end.ending?.rivals?.split("_") ?? []];
  const corrected = words.map((word, index) => {
    const [node, played] = [line[index], line[index + 1]];
    if (!node) return word;
    const known = knowledge.of(node);
    if (!played) return within(Number(word) || 0, known);
    const others = known.moves.filter(({ move }) => move !== played.move);
    const [sure] = others.toSorted((a, b) => b.lower - a.lower);
    const rival = others.find(({ move }) => word.startsWith(move));
    const score = rival ? within(Number(word.slice(2)) || 0, rival) : -1;
    if (sure && sure.lower > Math.max(score, -1)) return `${sure.move}${sure.lower}`;
    return rival ? `${rival.move}${score}` : "";
  });
  return corrected.join("_");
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
  return loss > 0 ? { loss, better, isProven: least === most } : undefined;
}

/**
 * Judges the whole game, for somebody who is looking at `node`.
 * @param {GameNode} node
 * @param {Knowledge} knowledge
 */
export function judgeGame(node, knowledge) {
  const [judged, end] = [judge(node.path()[0] ?? node, knowledge), node.reviewedEnd()];
  const turn = end?.ending?.turn;
  const turned = turn && end.reviewed()[turn.index + 1];
  const judgement = turned && judged.get(turned);
  if (turn && judgement) judgement.turn = turn;
  return judged;
}

/**
 * Judges `node` and all below it.
 * @param {GameNode} node
 * @param {Knowledge} knowledge
 * @param {Judgements} judged
 * @returns {Judgements}
 */
function judge(node, knowledge, judged = new Map()) {
  for (const child of node.children) judge(child, knowledge, judged);
  const [known, next] = [knowledge.of(node), node.children.find(({ remark }) => remark)];
  const judgement = { known, score: score(node, known, next, judged) };
  for (const child of node.children) {
    const after = judged.get(child);
    if (after) after.mistake = mistake(child, judgement, after);
  }
  return judged.set(node, judgement);
}
