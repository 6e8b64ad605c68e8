// Drilling puzzles. The values are hidden, each move is judged as it is made, and the other side
// defends perfectly.

import { search } from "../api.js";
import { byId, patch, sleep } from "../dom.js";
import { plural, sides } from "../format.js";
import { reschedule, survey } from "../game/deck.js";
import { newGame } from "../game/tree.js";

/** @import {Study} from "./study.js" */
/** @import {GameNode} from "../game/tree.js" */

/** A reply that came at once would be hard to follow. */
const PAUSE_MILLISECONDS = 500;

/** @param {number} score */
function result(score) {
  return score > 0 ? "win" : score < 0 ? "loss" : "draw";
}

export class Drill {
  #stop = new AbortController();
  /** The position whose moves are being proved. @type {{at: GameNode, done: Promise<void>} | undefined} */
  #proving;

  /** @param {Study} study */
  constructor(study) {
    this.study = study;
    study.addEventListener("open", () => this.#interrupt());
    study.addEventListener("restore", () => this.#carryOn());
    byId("next-puzzle").onclick = () => this.next();
    byId("retry").onclick = () => this.#retry();
    byId("reveal").onclick = () => this.#reveal();
    byId("end-drill").onclick = () => {
      this.#interrupt();
      study.engage({ attempt: undefined });
    };
  }

  get #attempt() {
    return this.study.activity.attempt;
  }

  /** Whether a puzzle is on the board with its answer hidden. */
  get isAsking() {
    return Boolean(this.#attempt) && !this.#attempt?.isRevealed;
  }

  /** Whether it is the defence's move. */
  get isWaiting() {
    const { node, game } = this.study;
    return this.isAsking && sides(node.position)[0] !== sides(game.root.position)[0];
  }

  #interrupt() {
    this.#stop.abort();
    [this.#stop, this.#proving] = [new AbortController(), undefined];
  }

  /** @param {Attempt} attempt */
  #show(attempt) {
    const game = newGame(attempt.puzzle.position, attempt.puzzle.tags);
    this.study.open(game, game.root, { attempt });
    this.#carryOn();
  }

  /** Shows the puzzle that is due. One that was begun well counts as solved. */
  next() {
    const attempt = this.#attempt;
    if (attempt && !attempt.outcome) {
      reschedule(attempt.puzzle.position, attempt.judged ? "solved" : "skipped");
    }
    const [puzzle] = survey().due;
    if (puzzle) return this.#show({ puzzle });
    this.#interrupt();
    this.study.engage({ attempt: undefined });
    const { later } = survey();
    this.study.tell(`no puzzle is due${later ? `; ${later} will come back on another day` : ""}`);
  }

  #retry() {
    if (this.#attempt) this.#show({ puzzle: this.#attempt.puzzle, outcome: this.#attempt.outcome });
  }

  /** @param {"solved" | "missed"} outcome the first of an attempt is the one that counts */
  #conclude(outcome) {
    const attempt = this.#attempt;
    if (!attempt || attempt.outcome) return;
    attempt.outcome = outcome;
    reschedule(attempt.puzzle.position, outcome);
  }

  /** Shows the values where the result was thrown away, or else at the start. */
  async #reveal() {
    const [attempt, { study }] = [this.#attempt, this];
    if (!attempt) return;
    this.#conclude("missed");
    this.#interrupt();
    const open = attempt.outcome === "missed" && attempt.judged ? study.node : undefined;
    const wrong = attempt.wrongAt === undefined ? undefined : study.node.path()[attempt.wrongAt];
    const isOwn = open && !this.isWaiting && open.legal.length > 0;
    const node = wrong ?? (isOwn ? open : study.game.root);
    attempt.isRevealed = true;
    if (!node.parent) attempt.remark = `In the game, ${attempt.puzzle.played} was played.`;
    study.goTo(node);
    await this.#prove(node).catch((error) => attempt === this.#attempt && study.tell(error));
    study.changed();
  }

  /** The user's move. @param {string} move */
  play(move) {
    if (this.isWaiting || !this.study.node.legal.includes(move)) return;
    this.study.play(move);
    this.#carryOn();
  }

  /** The position at `node`, once every move of it is proven. @param {GameNode} node */
  async #prove(node) {
    const { knowledge } = this.study;
    const isOpen = () => knowledge.of(node).moves.some(({ lower, upper }) => lower < upper);
    if (isOpen()) {
      if (this.#proving?.at !== node) {
        const asked = search("GET", "analyze", { q: node.position }, this.#stop.signal);
        this.#proving = { at: node, done: asked.then((found) => knowledge.addSearched(found)) };
      }
      await this.#proving.done;
    }
    if (isOpen()) throw new Error("this position was not solved in time; try again");
    return knowledge.of(node);
  }

  /** Judges the user's last move, answers it, and gets ready for the next. */
  async #carryOn() {
    const [attempt, { study }, { signal }] = [this.#attempt, this, this.#stop];
    if (!attempt || !this.isAsking) return;
    try {
      const { node } = study;
      if (this.isWaiting && node.parent) {
        const before = await this.#prove(node.parent);
        signal.throwIfAborted();
        this.#judge(attempt, node, before);
        study.engage({});
        const [{ moves }] = await Promise.all([this.#prove(node), sleep(PAUSE_MILLISECONDS)]);
        signal.throwIfAborted();
        if (moves[0] && study.node === node) study.play(moves[0].move);
      }
      if (study.node.legal.length > 0) return void (await this.#prove(study.node));
      if (attempt.wrongAt === undefined) {
        attempt.remark = `Solved: you kept the ${attempt.puzzle.isWin ? "win" : "draw"}.`;
        this.#conclude("solved");
      }
      study.engage({});
    } catch (error) {
      if (!signal.aborted) study.tell(error);
    }
  }

  /**
   * @param {Attempt} attempt
   * @param {GameNode} node where the user's move has led
   * @param {Known} before
   */
  #judge(attempt, node, { moves }) {
    const [best, played] = [moves[0], moves.find(({ move }) => move === node.move)];
    attempt.judged = node.path().length - 1;
    if (!best || !played || node.move === "pass") return;
    const [from, to, loss] = [result(best.lower), result(played.lower), best.lower - played.lower];
    const cost = `loses ${plural(loss, "disc")}`;
    if (from !== to) {
      attempt.remark = `Wrong: ${node.move} ${cost}, and makes a ${from} a ${to}.`;
      attempt.wrongAt ??= attempt.judged - 1;
      this.#conclude("missed");
    } else if (attempt.wrongAt === undefined) {
      attempt.remark = `Right: ${node.move} keeps the ${to}${loss ? `, though it ${cost}` : ""}.`;
    } else {
      attempt.remark = `${node.move} ${loss ? cost : "loses nothing more"}.`;
    }
  }

  draw() {
    const attempt = this.#attempt;
    byId("drill").hidden = !attempt;
    if (!attempt) return;
    const { puzzle, remark, outcome, judged, wrongAt, isRevealed } = attempt;
    const task = `${sides(puzzle.position)[0]} to play and ${puzzle.isWin ? "win" : "draw"}`;
    const { event, date } = puzzle.tags;
    const source = [`Move ${puzzle.number}`, event, date, `${survey().due.length} due`];
    patch(byId("drill-title"), task);
    patch(byId("drill-source"), source.filter(Boolean).join(" · "));
    patch(byId("drill-remark"), remark ?? "Find the move.");
    byId("drill-remark").className = wrongAt === undefined || isRevealed ? "" : "failure";
    byId("retry").hidden = !this.study.node.parent && !isRevealed;
    byId("reveal").hidden = Boolean(isRevealed);
    byId("next-puzzle").classList.toggle("primary", Boolean(outcome));
    patch(byId("next-puzzle"), outcome || judged ? "Next" : "Skip");
  }
}
