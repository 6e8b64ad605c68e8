// Finding puzzles in the game on the board, or in the games of an opened file.

import { search } from "../api.js";
import { byId, control, dialog, html, patch, sentence } from "../dom.js";
import { plural } from "../format.js";
import { add, forget, survey } from "../game/deck.js";

/** @import {Drill} from "./drill.js" */
/** @import {Opener} from "./open.js" */
/** @import {Study} from "./study.js" */

/** @typedef {Tags & {start: string, moves: string}} Source */
/** @typedef {{position: string, lower: number, number: number, played: string}} Found */

/** The most names to choose from. Those with the most games come first. */
const MOST_NAMES = 100;

/** Gives `select` these options, each a value and a label. */
function offer(/** @type {string} */ select, /** @type {string[][]} */ options) {
  byId(select).replaceChildren(...options.map(([value, name]) => html("option", { value }, name)));
}

export class PuzzleFinder {
  /** While it searches. @type {AbortController | undefined} */
  #stop;

  /**
   * @param {Study} study
   * @param {Opener} opener
   * @param {Drill} drill
   */
  constructor(study, opener, drill) {
    this.study = study;
    this.opener = opener;
    byId("puzzle-source").onchange = () => this.#offerPlayers();
    byId("find-puzzles").onclick = () => (this.#stop ? this.#stop.abort() : this.#find());
    byId("forget-puzzles").onclick = () => {
      if (confirm("Forget every puzzle, and which ones you missed?")) forget();
      this.#draw();
    };
    byId("start-drill").onclick = () => {
      dialog("puzzle-dialog").close();
      drill.next();
    };
  }

  /**
   * @param {string} source
   * @returns {Source[]}
   */
  #games(source = control("puzzle-source").value) {
    if (source === "list")
      return this.opener.found().flatMap(({ game }) => (game.error ? [] : game));
    const { root, tags } = this.study.game;
    const isGame = root.next && !this.study.activity.attempt;
    return isGame ? [{ ...tags, start: root.position, moves: root.end().fields().moves }] : [];
  }

  show() {
    if (!this.#stop) {
      const [listed, own] = [this.#games("list").length, this.#games("board").length];
      const list = listed ? [["list", `${plural(listed, "game")} in Open`]] : [];
      offer("puzzle-source", [...list, ...(own ? [["board", "This game"]] : [])]);
      this.#offerPlayers();
      patch(byId("puzzle-search"), !listed && !own && "First open a game, or a file of games.");
    }
    this.#draw();
    dialog("puzzle-dialog").showModal();
  }

  #offerPlayers() {
    const games = this.#games();
    const names = games.flatMap(({ black, white }) => [black, white]).filter(Boolean);
    const groups = [...Map.groupBy(names, (name) => name)].sort(
      (a, b) => b[1].length - a[1].length,
    );
    const players = groups.slice(0, MOST_NAMES).map(([name]) => [`named ${name}`, `${name}`]);
    offer("puzzle-player", [["", "Both sides"], ["X", "Black"], ["O", "White"], ...players]);
    // The games of one player are most likely the user's own.
    const [first, second] = groups.map(([, all]) => all.length >= games.length);
    if (first && !second) control("puzzle-player").value = players[0]?.[0] ?? "";
  }

  async #find() {
    const player = control("puzzle-player").value;
    const games = this.#games().flatMap((game) => {
      if (!player.startsWith("named ")) return { game, side: player };
      const side = { [`named ${game.black}`]: "X", [`named ${game.white}`]: "O" }[player];
      return side ? { game, side } : [];
    });
    this.#stop = new AbortController();
    const { signal } = this.#stop;
    let [done, found, late, failure] = [0, 0, 0, ""];
    const report = () => {
      const progress = `${plural(found, "new puzzle")} in ${done} of ${plural(games.length, "game")}.`;
      patch(byId("puzzle-search"), progress, late > 0 && ` ${late} took too long.`, ` ${failure}`);
      this.#draw();
    };
    try {
      for (const { game, side } of games) {
        report();
        const { start: q, moves, black, white, event, date } = game;
        /** @type {{puzzles: Found[], complete: boolean}} */
        const reply = await search("GET", "puzzles", { q, moves, ...(side && { side }) }, signal);
        const puzzles = reply.puzzles.map(({ position, lower, number, played }) => {
          const tags = { black, white, event, date };
          return { position, number, played, isWin: lower > 0, tags, due: Date.now() };
        });
        [done, found, late] = [done + 1, found + add(puzzles), late + Number(!reply.complete)];
      }
    } catch (error) {
      if (!signal.aborted) failure = sentence(error);
    }
    this.#stop = undefined;
    report();
  }

  #draw() {
    const { due, later, learnt } = survey();
    const counts = `${due.length} due now, ${later} to come back, ${learnt} learnt.`;
    const isEmpty = due.length + later + learnt === 0;
    patch(byId("deck"), !isEmpty && `This browser keeps your puzzles: ${counts}`);
    patch(byId("find-puzzles"), this.#stop ? "Stop" : "Find");
    control("find-puzzles").disabled = !this.#stop && !control("puzzle-source").value;
    byId("forget-puzzles").hidden = isEmpty;
    control("start-drill").disabled = due.length === 0;
  }
}
