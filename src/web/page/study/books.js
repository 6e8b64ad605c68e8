// The database's opening books: choosing one, its games at the position on the board, and the
// mistakes that those games repeat.

import { get, search } from "../api.js";
import { button, byId, control, html, onClick, patch, sentence } from "../dom.js";
import { plural } from "../format.js";
import { readMoves, toTree } from "../game/notation.js";
import { newGame } from "../game/tree.js";
import { describe } from "./open.js";

/** @import {Study} from "./study.js" */
/** @import {GameNode} from "../game/tree.js" */

const SETTING = "outflank-book";

/** A position that is only stepped through is not asked about. */
const DWELL_MILLISECONDS = 150;

export class Books {
  /** @type {{name: string, games: number}[]} */
  #books = [];
  #name = localStorage.getItem(SETTING);
  /** What the list shows. @type {"games" | "habits" | undefined} */
  #listing;
  #state = "";
  #stop = new AbortController();
  /** The games so far of the position last asked about. @type {{position: string, total: number, games: BookGame[]} | undefined} */
  #visits;
  /** The habits last found, and where they start. @type {{from: GameNode, mistakes: BadHabit[]} | undefined} */
  #habits;

  /** @param {Study} study */
  constructor(study) {
    this.study = study;
    byId("book").onchange = () => {
      this.#name = control("book").value;
      localStorage.setItem(SETTING, this.#name);
      study.knowledge.forgetBooks();
      this.#list(this.#listing === "games" ? "games" : undefined);
    };
    byId("list-games").onclick = () => this.#list(this.#listing === "games" ? undefined : "games");
    byId("find-habits").onclick = () => this.#findHabits();
    onClick("visit", (index) => this.#open(this.#visits?.games[Number(index)]));
    onClick("more-visits", (_, { detail }) => detail < 2 && this.#askForGames());
    onClick("habit", (index) => this.#goTo(this.#habits?.mistakes[Number(index)]));
    study.addEventListener("restore", () => this.#refresh());
  }

  async #refresh() {
    this.#books = await get("books").catch(() => this.#books);
    this.study.changed();
  }

  /**
   * The field that names the chosen book in a request. With none, all books count.
   * @returns {Record<string, string>}
   */
  get chosen() {
    const book = this.#books.find(({ name }) => name === this.#name);
    return book ? { name: book.name } : {};
  }

  /** @param {"games" | "habits" | undefined} listing */
  #list(listing) {
    this.#stop.abort();
    this.#stop = new AbortController();
    [this.#listing, this.#state, this.#visits, this.#habits] = [listing, "", undefined, undefined];
    this.study.changed();
  }

  /** @param {(signal: AbortSignal) => Promise<string>} work gives the words above the list */
  async #run(work) {
    const { signal } = this.#stop;
    const state = await work(signal).catch(sentence);
    if (signal.aborted) return;
    this.#state = state;
    this.study.changed();
  }

  /** Adds the next games to the list. */
  #askForGames() {
    const visits = this.#visits;
    if (!visits) return;
    this.#run(async () => {
      const fields = { q: visits.position, start: visits.games.length, ...this.chosen };
      /** @type {{total: number, games: BookGame[]}} */
      const { total, games } = await get("book/games", fields);
      visits.total = total;
      visits.games.splice(fields.start, Infinity, ...games);
      return `${plural(total, "game")} reached this position.`;
    });
  }

  #findHabits() {
    const from = this.study.node;
    this.#list("habits");
    this.#run(async (signal) => {
      const report = (/** @type {Progress} */ { done, total }) => {
        this.#state = `Judging the usual moves: ${done} of ${total}`;
        this.study.changed();
      };
      const fields = { q: from.position, ...this.chosen };
      /** @type {Habits} */
      const { player, judged, mistakes } = await search(
        "GET",
        "book/mistakes",
        fields,
        signal,
        report,
      );
      this.#habits = { from, mistakes };
      const whose = `${plural(judged, "usual move")} of ${player ?? "both sides"}`;
      return `Of ${whose}, ${mistakes.length || "none"} ${mistakes.length === 1 ? "loses" : "lose"} discs.`;
    });
  }

  /** @param {BookGame | undefined} listed */
  #open(listed) {
    if (!listed) return;
    const game = toTree(listed);
    this.study.open(game, game.root.end().path()[listed.ply]);
  }

  /** Shows the position in which `habit` is played, with its move next. @param {BadHabit | undefined} habit */
  #goTo(habit) {
    const [{ study }, from] = [this, this.#habits?.from];
    if (!habit || !from) return;
    const start = from.path()[0]?.position ?? from.position;
    if (study.game.root.position !== start) study.open(newGame(start));
    const moves = from.fields().moves + habit.line.join("") + habit.played;
    study.goTo(readMoves(study.game.root, moves).parent);
  }

  /** @param {boolean} isWanted whether anybody can see it */
  draw(isWanted) {
    const { node, info } = this.study;
    byId("books").hidden = this.#books.length === 0;
    if (!isWanted || this.#books.length === 0) return;
    if (this.#listing === "games" && this.#visits?.position !== node.position) {
      this.#stop.abort();
      const visits = { position: node.position, total: 0, games: [] };
      [this.#stop, this.#visits, this.#state] = [new AbortController(), visits, "Looking…"];
      setTimeout(() => visits === this.#visits && this.#askForGames(), DWELL_MILLISECONDS);
    }
    const options = this.#books.map(({ name }) => html("option", { value: name }, name));
    patch(byId("book"), html("option", { value: "" }, "All books"), ...options);
    const { name = "" } = this.chosen;
    if (control("book").value !== name) control("book").value = name;
    byId("book-tools").hidden = !this.#books.some((it) => it.games && (!name || it.name === name));
    byId("list-games").ariaPressed = `${this.#listing === "games"}`;
    byId("find-habits").hidden = info.solve_queue === 0;
    patch(byId("book-state"), this.#state);
    const { games = [], total = 0 } = this.#visits ?? {};
    patch(
      byId("book-list"),
      ...games.map(gameRow),
      games.length < total && button({ class: "inline", "data-more-visits": "" }, "More"),
      ...(this.#habits?.mistakes.map(habitRow) ?? []),
    );
  }
}

/**
 * @param {BookGame} game
 * @param {number} index
 */
function gameRow(game, index) {
  const [title, detail] = describe(game);
  const played = game.played ? `${game.played} · ` : "";
  return button(
    { "data-visit": index },
    html("bdi", {}, title),
    html("small", {}, played + detail),
  );
}

/**
 * @param {BadHabit} habit
 * @param {number} index
 */
function habitRow({ number, played, better, loss, proven, games, reached, line }, index) {
  const harm = `${number}. ${played} loses ${proven ? "" : "about "}${plural(loss, "disc")}`;
  const after = line.length > 0 ? `, after ${line.join(" ")}` : "";
  return button(
    { "data-habit": index },
    better ? `${harm}; ${better} is better` : harm,
    html("small", {}, `In ${games} of ${plural(reached, "game")}${after}`),
  );
}
