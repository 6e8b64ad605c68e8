// Beside the board: the verdict, the search in progress, and the legal moves.

import { button, byId, control, html, patch, sentence } from "../dom.js";
import * as format from "../format.js";
import { result } from "../game/notation.js";
import { isBlackToMove, squares } from "../game/rules.js";
import { gauge } from "../plots.js";
import { mark } from "./board.js";
import { REACH } from "./searches.js";

/** @import {GameNode} from "../game/tree.js" */
/** @import {Searches} from "./searches.js" */

/** Where an estimate comes from, and its error. @param {Estimate} estimate */
function basis({ book, depth, error }) {
  return `${book ? "book" : `depth ${depth}`}, ±${Math.max(1, Math.round(error))}`;
}

/** @param {Known} known */
function guess({ position, estimate }) {
  if (!estimate) return "";
  const lead = Math.abs(estimate.score);
  const leader = format.sides(position)[estimate.score > 0 ? 0 : 1];
  return lead <= estimate.error ? "About even" : `${leader} seems ahead`;
}

/**
 * The headline. Its score is Black's, as the graph's is.
 * @param {GameNode} node
 * @param {Known} known
 * @param {boolean} isSearching
 */
export function drawVerdict(node, known, isSearching) {
  const { position, estimate } = known;
  const sign = isBlackToMove(position) ? 1 : -1;
  let { kind, text } = format.spell(sign > 0 ? known : format.opposite(known), squares(position));
  const details = [`${format.sides(position)[0]} to move`];
  if (node.legal.length === 0) {
    [text, details[0]] = [result(node).replace("-", "–"), "The game is over"];
  } else if (estimate && !format.verdict(known)) {
    [kind, text] = ["estimate", format.about(sign * estimate.score)];
    details.push(`${basis(estimate)}${isSearching ? "…" : ""}`);
  } else if (kind !== "unknown") {
    details.push(known.imported ? "rests on imported values" : "proven");
  }
  byId("value").className = `mark ${kind}`;
  patch(byId("value"), text, node.legal.length > 0 && html("small", { id: "whose" }, "for Black"));
  patch(byId("verdict"), format.verdict(known) || guess(known) || format.standing(known));
  patch(byId("detail"), details.join(" · "));
}

/**
 * The Solve button, with the cost of all that it proves. It stands out if it should prove something.
 * @param {Known} known
 * @param {Cost | undefined} cost
 * @param {Info} info
 */
export function drawSolve(known, cost, { may_solve, solve_seconds }) {
  const isOpen = known.moves.some(({ lower, upper }) => lower < upper);
  const [first, seconds] = [
    cost?.[known.lower < known.upper ? "value" : "all_moves"],
    cost?.all_moves.seconds,
  ];
  byId("solve").hidden = !may_solve || !isOpen;
  byId("solve").classList.toggle("primary", (first?.seconds ?? Infinity) <= REACH * solve_seconds);
  patch(byId("cost"), seconds === undefined ? "…" : format.roughly(seconds));
}

/**
 * @param {Searches["running"]} running
 * @param {Info} info
 */
export function drawProgress(running, { solve_seconds: limit }) {
  for (const id of ["solve", "review"]) control(id).disabled = Boolean(running);
  control("follow").disabled ||= Boolean(running) && running?.kind !== "follow";
  patch(byId("follow"), running?.kind === "follow" ? "Stop" : "Perfect line");
  const { seconds = 0, nodes = 0, done, total, job } = running?.progress ?? {};
  byId("progress").hidden = !running || (running.kind === "follow" && !running.progress);
  const solving = `Solving: ${format.compact(nodes)} nodes in ${format.duration(Math.floor(seconds))}`;
  const stage = done ? `Reviewing: ${done} of ${total} positions` : "Looking for the losing move";
  const reviewing = total ? stage : "Waiting to review";
  patch(
    byId("progress-text"),
    running?.kind === "review" ? reviewing : `${solving} (the limit is ${format.duration(limit)})`,
    job?.waiting &&
      html(
        "small",
        { id: "progress-note" },
        `It waits for the workers. ${sentence(job.waiting_reason)}`,
      ),
  );
  const share = total ? (done ?? 0) / total : Math.min(1, seconds / limit);
  patch(byId("progress-bar"), gauge(share));
}

/** How the books' games went for the side that played a move. @param {Games} games */
function record({ wins, draws, losses }) {
  const all = wins + draws + losses;
  const title = `${wins} won, ${draws} drawn, ${losses} lost`;
  const scored = Math.round((100 * (wins + draws / 2)) / all);
  const parts = [wins, draws, losses].map((share) => html("i", { style: `flex: ${share}` }));
  return html(
    "small",
    { class: "games", title },
    `${format.plural(all, "game")} · ${scored}%`,
    html("span", { class: "results" }, ...parts),
  );
}

/** @param {Known} known */
export function drawMoves(known) {
  byId("choices").hidden = known.moves.length === 0;
  patch(byId("choices-title"), `Moves, scored for ${format.sides(known.position)[0]}`);
  patch(
    byId("moves"),
    ...known.moves.map((move) => {
      const { estimate, games } = move;
      const title = estimate ? `An estimate: ${basis(estimate)}` : undefined;
      const attributes = { "data-key": move.move, "data-square": move.move, title };
      return button(attributes, move.move, mark(known, move), games && record(games));
    }),
  );
}
