// The searches that the user starts: Solve, Review and the perfect line. One runs at a time, and
// the user can move about meanwhile.

import { search } from "../api.js";
import { sentence, sleep } from "../dom.js";
import { duration, roughly } from "../format.js";
import { annotate } from "../game/review.js";

/** @import {Study} from "./study.js" */
/** @import {GameNode} from "../game/tree.js" */

const STEP_MILLISECONDS = 400;

/** A proof that should take more times the server's limit than this is not worth another try. */
export const REACH = 20;

const UNSAVED = "the database cannot be written just now, so this is not saved yet";

export class Searches {
  /** @type {{kind: "solve" | "review" | "follow", progress?: Progress} | undefined} */
  running;
  #stop = new AbortController();

  /** @param {Study} study */
  constructor(study) {
    this.study = study;
    study.addEventListener("open", () => this.cancel());
  }

  /** What has been proved so far is kept. */
  cancel() {
    this.#stop.abort();
    this.running = undefined;
    this.study.changed();
  }

  /**
   * @param {"solve" | "review" | "follow"} kind
   * @param {(signal: AbortSignal) => Promise<void>} work
   */
  async #run(kind, work) {
    if (this.running) return;
    [this.running, this.#stop] = [{ kind }, new AbortController()];
    const { signal } = this.#stop;
    this.study.tell(undefined);
    this.study.changed();
    await work(signal).catch((error) => signal.aborted || this.study.tell(error));
    await this.study.refresh();
    if (!signal.aborted) this.cancel();
  }

  /** @param {Progress | undefined} progress */
  #report = (progress) => {
    if (this.running) this.running.progress = progress;
    this.study.changed();
  };

  /**
   * @param {GameNode} node
   * @param {boolean} all_moves
   * @param {AbortSignal} signal
   */
  async #solve(node, all_moves, signal) {
    /** @type {Solved} */
    const solved = await search(
      "POST",
      "solve",
      { ...node.fields(), all_moves },
      signal,
      this.#report,
    );
    this.#report(undefined);
    const isOpen = () => {
      const { lower, upper, moves } = this.study.knowledge.of(node);
      return lower < upper || !all_moves || moves.some((move) => move.lower < move.upper);
    };
    await Promise.all([this.study.refresh(node.end()), this.study.price(node.position)]);
    if (!solved.saved) this.study.tell(UNSAVED);
    const isShort = !solved.line || (all_moves && isOpen());
    if (isShort) this.study.tell(this.#excuse(node, solved), isOpen);
    return solved;
  }

  /**
   * Why `solved` is not all that was asked, and what to do about it. Its price is the button's.
   * @param {GameNode} node
   * @param {Solved} solved
   */
  #excuse(node, { value, job }) {
    const { info, cost } = this.study;
    const seconds = node === this.study.node ? (cost?.all_moves.seconds ?? 0) : 0;
    return [
      job?.waiting &&
        `${sentence(job.waiting_reason)} So the server searched alone, on one thread.`,
      `The limit of ${duration(info.solve_seconds)} came first.`,
      value !== null && "The value is proven.",
      seconds > REACH * info.solve_seconds
        ? `Proving every move should take ${roughly(seconds)}, which is beyond this page.`
        : "Solve again to go on.",
    ]
      .filter(Boolean)
      .join(" ");
  }

  solve() {
    const { node, info } = this.study;
    if (!info.may_solve || node.legal.length === 0) return;
    this.#run("solve", async (signal) => void (await this.#solve(node, true, signal)));
  }

  /** Reviews the line on show. */
  review() {
    const { study } = this;
    const end = study.node.end();
    if (!study.info.may_solve || !end.parent) return;
    const dealt = Math.min(study.game.tags.dealt ?? 0, end.path().length - 1);
    this.#run("review", async (signal) => {
      /** @type {Review} */
      const review = await search("POST", "review", end.fields(dealt), signal, this.#report);
      annotate(end, review);
      study.saveAddress();
      if (!review.saved) study.tell(UNSAVED);
    });
  }

  /** Plays perfect moves to the end of the game, and proves them where the database has none. */
  follow() {
    const { study } = this;
    if (this.running?.kind === "follow") return this.cancel();
    this.#run("follow", async (signal) => {
      /** @type {string[]} */
      let line = [];
      // It ends as soon as the user goes elsewhere.
      for (let node = study.node; node === study.node && node.legal.length > 0; ) {
        if (line.length === 0) line = await this.#perfectMoves(node, signal);
        const move = line.shift();
        if (!move || signal.aborted || node !== study.node) return;
        // The board moves on only once the next value is here.
        const next = node.play(move);
        await study.refresh(next.end());
        if (signal.aborted || node !== study.node) return;
        node = next;
        study.goTo(next);
        await sleep(STEP_MILLISECONDS);
      }
    });
  }

  /**
   * The next perfect move or more, if any can be had.
   * @param {GameNode} node
   * @param {AbortSignal} signal
   */
  async #perfectMoves(node, signal) {
    await this.study.refresh();
    const { lower, upper, move } = this.study.knowledge.of(node);
    if (move && (lower === upper || node.legal.length === 1)) return [move];
    if (this.study.info.may_solve) return (await this.#solve(node, false, signal)).line ?? [];
    this.study.tell("no perfect move is proven here, and this page may not solve");
    return [];
  }
}
