// Opening a game: from pasted text, one of the page's own links, or a file of many games.

import { readGames } from "../api.js";
import { button, byId, control, dialog, html, notify, onClick, patch, sentence } from "../dom.js";
import { plural } from "../format.js";
import { moveText, readMoves } from "../game/notation.js";
import { count, startOf, widthOf } from "../game/rules.js";
import { newGame } from "../game/tree.js";
import { followLink } from "./study.js";

/** @import {Study} from "./study.js" */

const MOST_ROWS = 200;

/** @param {ListedGame} listed */
function describe({ black, white, event, date, moves, start, score, error }) {
  if (error) return [error, ""];
  const players = black || white ? `${black ?? "?"} – ${white ?? "?"}` : "";
  const opening = moves.length > 20 ? `${moves.slice(0, 20)}…` : moves;
  const margin = score ? `${score > 0 ? "Black" : "White"} by ${Math.abs(score)}` : "a draw";
  return [
    players || opening || `A position with ${count(start, "-")} empty`,
    [event, date, score !== null && margin].filter(Boolean).join(" · "),
  ];
}

/**
 * The server reads only the main line. The variations are added from `text` if it is PGN.
 * @param {ListedGame} listed
 * @param {string} text
 */
function toTree({ start, moves, black, white, event, date }, text) {
  const tags = { black, white, event, date };
  const [plain, full] = [newGame(start, tags), newGame(start, tags)];
  const end = readMoves(plain.root, moves);
  if (!/^\s*\[/.test(text) || !moveText(text).includes("(")) return { game: plain };
  try {
    readMoves(full.root, moveText(text));
    if (full.root.end().position === end.position) return { game: full };
  } catch {
    // The main line is still good.
  }
  return { game: plain, warning: "the variations of this game could not be read" };
}

export class Opener {
  /** The games of the last file. @type {ListedGame[]} */
  #games = [];

  /** @param {Study} study */
  constructor(study) {
    this.study = study;
    const [text, file] = [control("text"), control("file")];
    byId("open-form").onsubmit = async (event) => {
      event.preventDefault();
      if (await this.read(text.value)) text.value = "";
    };
    text.onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) text.form?.requestSubmit();
    };
    file.onchange = async () => {
      if (file.files?.[0]) await this.read(file.files[0]);
      file.value = "";
    };
    byId("filter").oninput = () => this.#drawList();
    onClick("game", (index) => this.#pick(this.#games[Number(index)], ""));
    onClick("new", (size) => {
      dialog("open-dialog").close();
      study.open(newGame(startOf(Number(size) || widthOf(study.node.position))));
    });
    document.ondragover = (event) => {
      if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
    };
    document.ondrop = (event) => {
      const dropped = event.dataTransfer?.files[0];
      if (!dropped) return;
      event.preventDefault();
      this.read(dropped);
    };
  }

  show() {
    patch(byId("open-error"));
    if (!dialog("open-dialog").open) dialog("open-dialog").showModal();
  }

  /**
   * Opens the game in `input`, or lists its games. Tells whether it could.
   * @param {File | string} input
   */
  async read(input) {
    try {
      await (typeof input === "string" ? this.#readText(input.trim()) : this.#readGames(input));
      return true;
    } catch (error) {
      const failure = new Error(`that cannot be opened: ${/** @type {Error} */ (error).message}`);
      if (dialog("open-dialog").open) patch(byId("open-error"), sentence(failure));
      else notify(failure);
      return false;
    }
  }

  /** @param {string} text */
  async #readText(text) {
    if (!text) throw new Error("it is empty; paste a board, a game or a link");
    const query = /^\S*\?(\S*?\bq=[^\s#]*)(#\S*)?$/.exec(text)?.[1];
    if (!query) return this.#readGames(text);
    const { game, node } = await followLink(new URLSearchParams(query));
    dialog("open-dialog").close();
    this.study.open(game, node);
  }

  /** @param {File | string} input */
  async #readGames(input) {
    const { info, node } = this.study;
    const body = new Blob([input]);
    if (body.size > info.file_bytes) {
      throw new Error(`it is larger than the limit of ${info.file_bytes / 2 ** 20} MiB`);
    }
    const { games, more } = await readGames(body, widthOf(node.position));
    if (games.length === 1 || games.every(({ error }) => error)) {
      return this.#pick(games[0], await body.text());
    }
    this.#games = games;
    const name = typeof input === "string" ? "The pasted text" : input.name;
    patch(
      byId("list-title"),
      `${name}: ${more ? "the first " : ""}${plural(games.length, "game")}`,
    );
    control("filter").value = "";
    this.#drawList();
    this.show();
  }

  /**
   * @param {ListedGame | undefined} listed
   * @param {string} text
   */
  #pick(listed, text) {
    if (!listed || listed.error) throw new Error(listed?.error);
    const { game, warning } = toTree(listed, text);
    dialog("open-dialog").close();
    this.study.open(game);
    notify(warning);
  }

  #drawList() {
    const wanted = control("filter").value.toLowerCase().split(/\s+/);
    const found = this.#games.flatMap((game, index) => {
      const [title = "", detail = ""] = describe(game);
      const text = `${index + 1}. ${title} ${detail} ${game.moves}`.toLowerCase();
      return wanted.every((word) => text.includes(word)) ? [{ game, index, title, detail }] : [];
    });
    const rest = found.length - MOST_ROWS;
    byId("list").hidden = false;
    patch(
      byId("games"),
      ...found
        .slice(0, MOST_ROWS)
        .map(({ game, index, title, detail }) =>
          button(
            { "data-game": index, disabled: Boolean(game.error) },
            html("bdi", {}, `${index + 1}. ${title}`),
            html("small", {}, detail),
          ),
        ),
      rest > 0 &&
        html("p", { class: "quiet" }, `${plural(rest, "more game")}; search to find them.`),
      found.length === 0 && html("p", { class: "quiet" }, "No game matches."),
    );
  }
}
