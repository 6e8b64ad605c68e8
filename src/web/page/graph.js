// The value for Black through a game, and the discs lost at each move.

import { byId, svg } from "./dom.js";
import { isBlackToMove, signed, squares } from "./format.js";
import { canvas, gridLine } from "./plots.js";

/** @param {Standing} standing */
function forBlack(standing) {
  const sign = isBlackToMove(standing) ? 1 : -1;
  const score = standing.value ?? standing.estimate?.score;
  return {
    score: score === undefined ? undefined : sign * score,
    isProven: standing.value !== null,
    ends: [standing.lower, standing.upper].map((bound) => sign * bound),
    isUnknown: standing.upper - standing.lower === 2 * squares(standing),
  };
}

/**
 * @param {Game} game
 * @param {number} ply
 * @param {Review | null} review
 * @param {(ply: number) => void} goTo
 */
export function drawGraph(game, ply, review, goTo) {
  const points = (review ? [...review.moves, review.end] : game.positions).map(forBlack);
  const { chart, left, right, top, bottom } = canvas(
    byId("graph"),
    130,
    "The value for Black at each move",
  );
  const most = Math.ceil(Math.max(8, ...points.map(({ score }) => Math.abs(score ?? 0))) / 8) * 8;
  const step = (right - left) / Math.max(points.length - 1, 1);
  /** @param {number} index */
  const x = (index) => left + step * index;
  /** @param {number} discs */
  const y = (discs) =>
    top + ((bottom - top) * (most - Math.max(-most, Math.min(most, discs)))) / (2 * most);
  /** @type {(kind: string, index: number, y1: number, y2: number) => SVGElement} */
  const upright = (kind, index, y1, y2) =>
    svg("line", { class: kind, x1: x(index), x2: x(index), y1, y2 });

  for (const discs of [most, 0, -most])
    chart.append(...gridLine(left, right, y(discs), signed(discs), discs === 0));
  chart.append(upright("cursor", ply, top, bottom));
  points.forEach(({ score, isProven, ends, isUnknown }, index) => {
    const [before, move] = [points[index - 1], review?.moves[index - 1]];
    const loss = move?.loss ?? move?.estimated_loss;
    if (loss) {
      const height = ((bottom - top) * Math.min(loss, most)) / (2 * most);
      chart.append(upright(move?.loss ? "loss" : "loss estimated", index, bottom - height, bottom));
    }
    if (!isProven && !isUnknown)
      chart.append(upright("range", index, y(ends[0] ?? 0), y(ends[1] ?? 0)));
    if (score === undefined) return;
    if (before?.score !== undefined) {
      const kind = isProven && before.isProven ? "proven" : "guessed";
      chart.append(
        svg("line", {
          class: kind,
          x1: x(index - 1),
          y1: y(before.score),
          x2: x(index),
          y2: y(score),
        }),
      );
    }
    const centre = { cx: x(index), cy: y(score) };
    if (isProven) chart.append(svg("circle", { class: "dot", r: 2, ...centre }));
    if (review?.turning_point?.index === index - 1)
      chart.append(svg("circle", { class: "turn", r: 6, ...centre }));
  });
  points.forEach(({ score, isProven }, index) => {
    const value =
      score === undefined ? "not solved" : `${isProven ? "" : "about "}${signed(score)}`;
    const from = Math.max(left, x(index) - step / 2);
    const box = {
      x: from,
      y: top,
      width: Math.min(right, x(index) + step / 2) - from,
      height: bottom - top,
    };
    const title = svg("title", {}, `${game.moves[index - 1] ?? "start"}: ${value}`);
    const target = svg("rect", { class: "target", ...box }, title);
    target.onclick = () => goTo(index);
    chart.append(target);
  });
}
