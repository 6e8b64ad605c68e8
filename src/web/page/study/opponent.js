// A game against Outflank, from the position on the board.

import { search } from "../api.js";
import { byId, control, dialog, patch, sleep } from "../dom.js";
import { opposite, sides, signed } from "../format.js";

/** @import {Study} from "./study.js" */
/** @import {GameNode} from "../game/tree.js" */

/** A reply that came at once would be hard to follow. */
const PAUSE_MILLISECONDS = 350;

export class Opponent {
  /** The position that Outflank is thinking about. @type {GameNode | undefined} */
  #thinking;
  #stop = new AbortController();

  /** @param {Study} study */
  constructor(study) {
    this.study = study;
    study.addEventListener("open", () => this.#stopThinking());
    study.addEventListener("restore", () => study.node.next || this.reply());
    byId("play-form").onchange = () => this.#drawChoices();
    byId("play-form").onsubmit = () => this.#begin();
    byId("end-match").onclick = () => this.end();
    byId("move-now").onclick = () => this.reply();
  }

  /** The game that is being played. Once it is over, the board is for study again. */
  get match() {
    const { match } = this.study.activity;
    return match?.isOver ? undefined : match;
  }

  /** What is proven for the side that the form gives Outflank, if that is worth playing from. */
  #promise() {
    const known = this.study.knowledge.of(this.study.node);
    const isHumanToMove = sides(known.position)[0] === control("colour").value;
    const { lower, upper } = isHumanToMove ? opposite(known) : known;
    return this.study.info.may_solve && (lower === upper || lower >= 0) ? lower : undefined;
  }

  #drawChoices() {
    const promise = this.#promise();
    control("from-proof").disabled = promise === undefined;
    if (promise === undefined && control("level").value === "proof") control("level").value = "10";
    patch(
      byId("proof-offer"),
      promise === undefined
        ? "Playing from a proof needs a solved position, and the right to solve."
        : `From the proof, Outflank scores at least ${signed(promise)} whatever you do.`,
    );
  }

  offer() {
    control("colour").value = sides(this.study.node.position)[0];
    this.#drawChoices();
    dialog("play-dialog").showModal();
  }

  #begin() {
    const { study } = this;
    const [isFromProof, end] = [control("level").value === "proof", study.game.root.end()];
    const match = {
      side: control("colour").value === "Black" ? "White" : "Black",
      level: isFromProof ? 10 : Number(control("level").value),
      seed: Math.floor(Math.random() * 2 ** 32),
      promise: isFromProof ? this.#promise() : undefined,
      plies: study.node === end && !end.ending ? 0 : end.path().length - 1,
    };
    this.#stopThinking();
    study.tell(undefined);
    study.engage({ match, attempt: undefined });
    this.reply();
  }

  #stopThinking() {
    this.#stop.abort();
    this.#thinking = undefined;
  }

  end() {
    this.#stopThinking();
    this.study.engage({ match: undefined });
  }

  /** The user's move. @param {string} move */
  play(move) {
    if (this.isToMove()) return;
    this.#advance(move);
    this.reply();
  }

  /** Plays `move`, and puts it before any that was taken back. @param {string} move */
  #advance(move) {
    const { study, match } = this;
    if (!match || !study.node.legal.includes(move)) return;
    const next = study.node.play(move);
    for (const [ply, node] of next.path().entries()) {
      const first = node.parent?.next;
      if (first && !(ply <= match.plies && first.isOnMainLine())) node.lead();
    }
    match.isOver = next.legal.length === 0;
    study.goTo(next);
  }

  /** Takes back the user's last move, and Outflank's reply to it. */
  takeBack() {
    const isChoice = (/** @type {GameNode} */ { position, legal }) =>
      sides(position)[0] !== this.match?.side && legal[0] !== "pass";
    this.study.goTo(this.study.node.parent?.path().findLast(isChoice));
  }

  /** Goes on along the line, past Outflank's reply. */
  stepForward() {
    const { study } = this;
    study.goTo(study.node.next);
    if (this.isToMove()) study.goTo(study.node.next);
    this.reply();
  }

  isToMove() {
    const { position, legal } = this.study.node;
    return legal.length > 0 && sides(position)[0] === this.match?.side;
  }

  /** Moves, if it is Outflank's turn. */
  async reply() {
    const { study, match } = this;
    const { node } = study;
    if (!match || !this.isToMove() || this.#thinking === node) return;
    this.#stop.abort();
    [this.#thinking, this.#stop] = [node, new AbortController()];
    const { signal } = this.#stop;
    study.changed();
    try {
      const [move] = await Promise.all([choose(node, match, signal), sleep(PAUSE_MILLISECONDS)]);
      if (!signal.aborted && study.node === node) this.#advance(move);
    } catch (error) {
      if (!signal.aborted) study.tell(error, () => this.isToMove());
    }
    if (this.#thinking === node) this.#thinking = undefined;
    study.changed();
  }

  draw() {
    const { study } = this;
    const { match } = study.activity;
    byId("match").hidden = !match;
    if (!match) return;
    const { level, promise } = match;
    const strength =
      promise === undefined ? `at level ${level}` : `from a proof of at least ${signed(promise)}`;
    patch(byId("match-title"), `Outflank plays ${match.side} ${strength}`);
    const isThinking = this.#thinking === study.node;
    const turn = isThinking ? "Outflank is thinking…" : this.isToMove() ? "Outflank’s move." : "";
    const yours =
      this.match && study.node.legal.length > 0 ? "Your move. Step back to take one back." : "";
    patch(byId("match-state"), turn || yours || "The game is over.");
    byId("move-now").hidden = isThinking || !this.isToMove();
  }
}

/**
 * @param {GameNode} node
 * @param {Match} match
 * @param {AbortSignal} signal
 */
async function choose(node, { level, seed, promise }, signal) {
  if (node.legal.length === 1) return node.legal[0] ?? "";
  // Keeping to a proof may take a search that is worth saving, which only a POST does.
  const method = promise === undefined ? "GET" : "POST";
  /** @type {Bounds & {move: string}} */
  const { move, lower } = await search(method, "move", { ...node.fields(), level, seed }, signal);
  if (promise !== undefined && lower < promise) {
    throw new Error(`no move was proved in time to keep ${signed(promise)}; try again`);
  }
  return move;
}
