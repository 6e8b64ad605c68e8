// A game against Outflank, from the position on the board.

import { search } from "../api.js";
import { byId, control, dialog, notify, patch, sleep } from "../dom.js";
import { opposite, sides, signed } from "../format.js";

/** @import {Study} from "./study.js" */
/** @import {GameNode} from "../game/tree.js" */

/** A reply that came at once would be hard to follow. */
const PAUSE_MILLISECONDS = 350;

/**
 * @typedef {object} Match
 * @property {string} side Outflank's
 * @property {number} level
 * @property {number} seed
 * @property {number} [promise] the score that a proof gives Outflank, if it plays from one
 */

export class Opponent {
  /** @type {Match | undefined} */
  match;
  /** The position that Outflank is thinking about. @type {GameNode | undefined} */
  #thinking;
  #stop = new AbortController();

  /** @param {Study} study */
  constructor(study) {
    this.study = study;
    study.addEventListener("open", () => this.end());
    byId("play-form").onchange = () => this.#drawChoices();
    byId("play-form").onsubmit = () => this.#begin();
    byId("end-match").onclick = () => this.end();
    byId("move-now").onclick = () => this.reply();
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
    const isFromProof = control("level").value === "proof";
    this.match = {
      side: control("colour").value === "Black" ? "White" : "Black",
      level: isFromProof ? 10 : Number(control("level").value),
      seed: Math.floor(Math.random() * 2 ** 32),
      promise: isFromProof ? this.#promise() : undefined,
    };
    notify();
    this.study.changed();
    this.reply();
  }

  end() {
    this.#stop.abort();
    [this.match, this.#thinking] = [undefined, undefined];
    this.study.changed();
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
      if (!signal.aborted && study.node === node) study.play(move);
    } catch (error) {
      if (!signal.aborted) notify(error);
    }
    if (this.#thinking === node) this.#thinking = undefined;
    study.changed();
  }

  draw() {
    const { match, study } = this;
    byId("match").hidden = !match;
    if (!match) return;
    const { level, promise } = match;
    const strength =
      promise === undefined ? `at level ${level}` : `from a proof of at least ${signed(promise)}`;
    patch(byId("match-title"), `Outflank plays ${match.side} ${strength}`);
    const isThinking = this.#thinking === study.node;
    const turn = isThinking ? "Outflank is thinking…" : this.isToMove() ? "Outflank’s move." : "";
    const yours = study.node.legal.length > 0 ? "Your move. Step back to take one back." : "";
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
