// The value for Black along a line, and the discs lost at each move.

import { byId, patch, svg } from "../dom.js";
import { about, signed } from "../format.js";
import { isBlackToMove, squares } from "../game/rules.js";
import { canvas, gridLine } from "../plots.js";

/** @import {Judgement, Judgements} from "../game/review.js" */
/** @import {GameNode} from "../game/tree.js" */

/**
 * @param {GameNode} node
 * @param {Judgement} judgement
 */
function forBlack(node, { known: { lower, upper }, score, mistake, turn }) {
  const sign = isBlackToMove(node.position) ? 1 : -1;
  const isBounded = lower < upper && upper - lower < 2 * squares(node.position);
  return {
    node,
    mistake,
    turn,
    score: score === undefined ? undefined : sign * score,
    isProven: lower === upper,
    range: isBounded ? { from: sign * lower, to: sign * upper } : undefined,
  };
}

/**
 * @param {GameNode} current
 * @param {Judgements} judged
 */
export function drawGraph(current, judged) {
  const points = current
    .end()
    .path()
    .flatMap((node) => {
      const judgement = judged.get(node);
      return judgement ? [forBlack(node, judgement)] : [];
    });
  byId("graph").hidden = points.every(({ score, range }) => score === undefined && !range);
  const { chart, left, right, top, bottom } = canvas(byId("graph"), 110, "The value for Black");
  const most = Math.ceil(Math.max(8, ...points.map(({ score }) => Math.abs(score ?? 0))) / 8) * 8;
  const step = (right - left) / Math.max(points.length - 1, 1);
  const x = (/** @type {number} */ index) => left + step * index;
  const y = (/** @type {number} */ discs) =>
    top + ((bottom - top) * (most - Math.max(-most, Math.min(most, discs)))) / (2 * most);
  /** @type {(kind: string, index: number, y1: number, y2: number) => SVGElement} */
  const upright = (kind, index, y1, y2) =>
    svg("line", { class: kind, x1: x(index), x2: x(index), y1, y2 });

  const marks = points.flatMap(({ score, isProven, range, mistake, turn }, index) => {
    const before = points[index - 1];
    const parts = [];
    if (mistake) {
      const kind = mistake.isProven ? "loss" : "loss estimated";
      parts.push(upright(kind, index, y(Math.min(mistake.loss, most) - most), bottom));
    }
    if (range) parts.push(upright("range", index, y(range.from), y(range.to)));
    if (score === undefined) return parts;
    const [cx, cy] = [x(index), y(score)];
    if (before?.score !== undefined) {
      const kind = isProven && before.isProven ? "proven" : "guessed";
      parts.push(svg("line", { class: kind, x1: cx - step, y1: y(before.score), x2: cx, y2: cy }));
    }
    if (isProven) parts.push(svg("circle", { class: "dot", r: 2, cx, cy }));
    if (turn) parts.push(svg("circle", { class: "turn", r: 6, cx, cy }));
    return parts;
  });
  const targets = points.map(({ node, score, isProven }, index) => {
    const value = score === undefined ? "not solved" : (isProven ? signed : about)(score);
    const from = Math.max(left, x(index) - step / 2);
    const width = Math.min(right, x(index) + step / 2) - from;
    const box = { x: from, y: top, width, height: bottom - top };
    const title = svg("title", {}, `${node.move || "start"}: ${value}`);
    return svg("rect", { class: "target", "data-node": node.id, ...box }, title);
  });
  chart.append(
    ...[most, 0, -most].flatMap((discs) => gridLine(left, right, y(discs), signed(discs), !discs)),
    upright("cursor", current.path().length - 1, top, bottom),
    svg("g", {}, ...marks),
    svg("g", {}, ...targets),
  );
  patch(byId("graph"), chart);
}
