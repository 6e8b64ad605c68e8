// Opening a game: from pasted text, one of the page's own links, or files of many games.

import { readGames } from "../api.js";
import { button, byId, control, dialog, html, onClick, patch, sentence } from "../dom.js";
import { plural } from "../format.js";
import { toTree } from "../game/notation.js";
import { count, startOf, widthOf } from "../game/rules.js";
import { newGame } from "../game/tree.js";
import { followLink } from "./study.js";

/** @import {Study} from "./study.js" */

const MOST_ROWS = 200;

/** WTHOR has one file for its players and one for its tournaments. */
const MOST_NAME_FILES = 2;

/** A game's title and its details. @param {ListedGame} listed */
export function describe({ black, white, event, date, moves, start, score, error }) {
  if (error) return [error, ""];
  const players = black || white ? `${black ?? "?"} – ${white ?? "?"}` : "";
  const opening = moves.length > 20 ? `${moves.slice(0, 20)}…` : moves;
  const margin = score ? `${score > 0 ? "Black" : "White"} by ${Math.abs(score)}` : "a draw";
  return [
    players || opening || `A position with ${count(start, "-")} empty`,
    [event, date, score !== null && margin].filter(Boolean).join(" · "),
  ];
}

/** `text` as it is searched: in lower case, and without accents. @param {string} text */
function plain(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

export class Opener {
  /** The games of the last list. @type {ListedGame[]} */
  #games = [];
  /** The files that they came from. @type {Blob[]} */
  #files = [];
  /** WTHOR's files of names, which go with all later files. @type {Blob[]} */
  #names = [];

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
      if (file.files?.length) await this.read([...file.files]);
      file.value = "";
    };
    byId("filter").oninput = () => this.#drawList();
    onClick("game", (index) => this.#pick(this.#games[Number(index)]));
    onClick("new", (size) => {
      dialog("open-dialog").close();
      study.open(newGame(startOf(Number(size) || widthOf(study.node.position))));
    });
    document.ondragover = (event) => {
      if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
    };
    document.ondrop = (event) => {
      const dropped = [...(event.dataTransfer?.files ?? [])];
      if (dropped.length === 0) return;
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
   * @param {File[] | string} input
   */
  async read(input) {
    try {
      await (typeof input === "string" ? this.#readText(input.trim()) : this.#readGames(input));
      return true;
    } catch (error) {
      const failure = new Error(`that cannot be opened: ${/** @type {Error} */ (error).message}`);
      if (dialog("open-dialog").open) patch(byId("open-error"), sentence(failure));
      else this.study.tell(failure);
      return false;
    }
  }

  /** @param {string} text */
  async #readText(text) {
    if (!text) throw new Error("it is empty; paste a board, a game or a link");
    const query = /^\S*\?(\S*?\bq=[^\s#]*)(#\S*)?$/.exec(text)?.[1];
    if (!query) return this.#readGames([new Blob([text])]);
    const { game, node } = await followLink(new URLSearchParams(query));
    dialog("open-dialog").close();
    this.study.open(game, node);
  }

  /**
   * @param {Blob[]} chosen
   * @returns {Promise<void>}
   */
  async #readGames(chosen) {
    const { info, node } = this.study;
    const files = [...this.#names, ...chosen];
    if (new Blob(files).size > info.file_bytes) {
      throw new Error(`it is larger than the limit of ${info.file_bytes / 2 ** 20} MiB`);
    }
    const { games, more, names } = await readGames(files, widthOf(node.position));
    const others = files.filter((_, index) => !names.includes(index));
    this.#names = files.filter((_, index) => names.includes(index)).slice(-MOST_NAME_FILES);
    if (others.length === 0) {
      if (this.#files.length === 0) throw new Error("it has only names; now choose the games");
      return this.#readGames(this.#files);
    }
    if (games.length === 1 || games.every(({ error }) => error)) return this.#pick(games[0]);
    [this.#games, this.#files] = [games, others];
    const name = others.map((file) => (file instanceof File ? file.name : "The pasted text"));
    patch(
      byId("list-title"),
      `${name.join(", ")}: ${more ? "the first " : ""}${plural(games.length, "game")}`,
    );
    control("filter").value = "";
    this.#drawList();
    this.show();
  }

  /** @param {ListedGame | undefined} listed */
  #pick(listed) {
    if (!listed || listed.error) throw new Error(listed?.error);
    dialog("open-dialog").close();
    this.study.open(toTree(listed));
    const fault = listed.variation_error;
    if (fault) this.study.tell(`not every variation could be read whole: ${fault}`);
  }

  /** The games of the last list that match its search. */
  found() {
    const wanted = plain(control("filter").value).split(/[\s,]+/);
    return this.#games.flatMap((game, index) => {
      const [title = "", detail = ""] = describe(game);
      const text = plain(`${index + 1}. ${title} ${detail} ${game.moves}`);
      return wanted.every((word) => text.includes(word)) ? [{ game, index, title, detail }] : [];
    });
  }

  #drawList() {
    const found = this.found();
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
