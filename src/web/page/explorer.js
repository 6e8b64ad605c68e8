// The board view: one game, a place in it, and what the user can do there.

import { get, post } from "./api.js";
import { drawBoard } from "./board.js";
import { buttonById, byId, notify } from "./dom.js";
import { duration } from "./format.js";
import { drawGraph } from "./graph.js";
import { drawHistory, drawValue } from "./panel.js";

const FOLLOW_MILLISECONDS = 450;

export class Explorer {
  /** @type {Game} */
  game = { size: 8, start: "start", moves: [], positions: [] };
  /** The number of the game's moves that are on the board. */
  ply = 0;
  /** How many games have been put on the board. */
  loads = 0;
  /** @type {Review | null} */
  review = null;
  /** @type {"solve" | "review" | null} */
  search = null;
  /** Stands for the run along the perfect line, while there is one. @type {object | null} */
  following = null;
  /** Actions take turns, so that a quick hand never acts on an old position. */
  queue = Promise.resolve();

  /** @param {Info} info */
  constructor(info) {
    this.info = info;
  }

  /** @param {() => unknown} action */
  enqueue(action) {
    this.queue = this.queue
      .then(action)
      .then(() => this.draw())
      .catch(notify);
    return this.queue;
  }

  /** As `enqueue`, for what the user does: it ends a run along the perfect line. @param {() => unknown} action */
  act(action) {
    this.following = null;
    notify();
    return this.enqueue(action);
  }

  /** The fields that name the game with `moves`. @param {string[]} moves */
  fields(moves = this.game.moves) {
    return { q: this.game.start, size: this.game.size, moves: moves.join("") };
  }

  /**
   * @param {Record<string, string | number>} fields
   * @param {number} ply
   */
  open(fields, ply = Number.POSITIVE_INFINITY) {
    return this.act(() => this.load(fields, ply));
  }

  /**
   * @param {Record<string, string | number>} fields
   * @param {number} ply
   */
  async load(fields, ply) {
    this.game = await get("game", fields);
    this.ply = Math.max(0, Math.min(ply, this.game.moves.length));
    this.review = null;
    this.loads += 1;
  }

  /** Asks again about the same game, and draws it if more is known. */
  refresh() {
    this.queue = this.queue
      .then(async () => {
        const before = JSON.stringify(this.game);
        this.game = await get("game", this.fields());
        if (JSON.stringify(this.game) !== before) this.draw();
      })
      .catch(() => {});
    return this.queue;
  }

  /** @param {string} move */
  async advance(move) {
    if (this.game.moves[this.ply] === move) this.ply += 1;
    else await this.load(this.fields([...this.game.moves.slice(0, this.ply), move]), this.ply + 1);
  }

  /** @param {string} move */
  play = (move) => this.act(() => this.advance(move));

  /** @param {(ply: number) => number} to */
  step = (to) =>
    this.act(() => {
      this.ply = Math.max(0, Math.min(to(this.ply), this.game.moves.length));
    });

  /** Plays proven best moves for as long as there are any, or stops doing so. */
  async follow() {
    const run = this.following ? null : {};
    this.following = run;
    while (run && this.following === run) {
      await this.enqueue(async () => {
        const known = this.game.positions[this.ply];
        const move =
          known?.moves.length === 1 ? known.moves[0]?.move : known?.value !== null && known?.move;
        if (this.following !== run) return;
        this.following = null;
        if (!move) return known?.moves.length && notify("No perfect move is proven here yet.");
        await this.advance(move);
        this.following = run;
      });
      await new Promise((wake) => setTimeout(wake, FOLLOW_MILLISECONDS));
    }
    this.draw();
  }

  /**
   * Has the server solve the position or review the game. The user can move on meanwhile.
   * @param {"solve" | "review"} kind
   */
  async ask(kind) {
    await this.queue;
    if (this.search || !this.info.may_solve) return;
    const fields = this.fields(this.game.moves.slice(0, kind === "solve" ? this.ply : undefined));
    await this.act(() => {
      this.search = kind;
    });
    try {
      /** @type {Review & Known & {saved: boolean}} */
      const reply = await post(kind, fields);
      await this.refresh();
      if (kind === "review" && JSON.stringify(fields) === JSON.stringify(this.fields()))
        this.review = reply;
      if (kind === "solve" && !isSolved(reply)) {
        notify(
          `The limit of ${duration(this.info.solve_seconds)} came first. Solve again to go on.`,
        );
      } else if (!reply.saved && !this.info.cluster) {
        notify("The database cannot be written just now, so this is not saved yet.");
      }
    } catch (error) {
      notify(error);
    }
    this.search = null;
    this.draw();
  }

  draw() {
    const { game, ply, review, search } = this;
    const known = game.positions[ply];
    if (!known) return;
    /** @param {number} to */
    const goTo = (to) => this.step(() => to);
    drawBoard(known, game.moves[ply - 1], this.play);
    drawValue(known, this.play);
    byId("game").hidden = game.moves.length === 0;
    drawGraph(game, ply, review, goTo);
    drawHistory(game, ply, review, goTo);

    for (const id of ["first", "back"]) buttonById(id).disabled = ply === 0;
    for (const id of ["forward", "last"]) buttonById(id).disabled = ply === game.moves.length;
    byId("follow").textContent = this.following ? "Stop" : "Perfect line";
    byId("solve").textContent = search === "solve" ? "Solving…" : "Solve";
    byId("review").textContent = search === "review" ? "Reviewing…" : "Review";
    for (const id of ["solve", "review"]) {
      byId(id).hidden = !this.info.may_solve || (id === "solve" && isSolved(known));
      buttonById(id).disabled = search !== null;
    }

    const query = new URLSearchParams({ q: game.start, size: `${game.size}` });
    if (game.moves.length) query.set("moves", game.moves.join(""));
    if (ply < game.moves.length) query.set("ply", `${ply}`);
    if (location.search !== `?${query}`)
      history.replaceState(null, "", `?${query}${location.hash}`);
  }
}

/** @param {Known} known */
function isSolved(known) {
  return known.moves.every(({ lower, upper }) => lower === upper);
}
