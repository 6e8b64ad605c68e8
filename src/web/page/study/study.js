// The game under study, the place in it, and the browser's history of both.

import { get, readGames } from "../api.js";
import { notify } from "../dom.js";
import { Knowledge } from "../game/knowledge.js";
import { plainStart, readLink, writeLink } from "../game/link.js";
import { startOf } from "../game/rules.js";
import { newGame } from "../game/tree.js";

/** @import {GameNode, GameTree} from "../game/tree.js" */

/** Browsers refuse to change the address much more often than this. */
const ADDRESS_MILLISECONDS = 350;

/**
 * The game in the query of a link, and the place in it.
 * @param {URLSearchParams} query
 */
export async function followLink(query) {
  const start = plainStart(query);
  if (start) return readLink(query, start, "");
  const [first] = (await readGames(query.get("q") ?? "", Number(query.get("size") ?? 8))).games;
  if (!first || first.error) throw new Error(first?.error);
  return readLink(query, first.start, first.moves);
}

/**
 * It sends the event `change` when there is more to draw, `open` when another game is put on the
 * board, and `view` when the address names another view.
 */
export class Study extends EventTarget {
  knowledge = new Knowledge();
  /** The end of the line that the server was last asked about. @type {GameNode | undefined} */
  #asked;
  #requests = 0;
  #answered = 0;
  #addressTimer = 0;
  #addressChanged = Number.NEGATIVE_INFINITY;

  /** @param {Info} info */
  constructor(info) {
    super();
    this.info = info;
    this.game = newGame(startOf(info.size));
    this.node = this.game.root;
  }

  changed() {
    this.dispatchEvent(new Event("change"));
  }

  /** The address of the game and the place in it, without the view. */
  link() {
    return writeLink(this.game, this.node);
  }

  /** Brings the address up to date at once. */
  saveAddress() {
    clearTimeout(this.#addressTimer);
    if (location.search === this.link()) return;
    this.#addressChanged = performance.now();
    history.replaceState(null, "", this.link() + location.hash);
  }

  /** Puts the game in the address on the board. */
  async restore() {
    clearTimeout(this.#addressTimer);
    if (location.search === this.link()) return void this.refresh();
    const query = new URLSearchParams(location.search);
    if (!query.has("q") && !query.has("size")) query.set("size", `${this.info.size}`);
    try {
      const { game, node } = await followLink(query);
      this.#show(game, node);
    } catch (error) {
      // The address is left as it is, so that it can be mended.
      notify(new Error(`this link cannot be opened: ${/** @type {Error} */ (error).message}`));
      this.refresh();
    }
  }

  /** Leaves the game as it is now in the history, so that Back returns to it. */
  #checkpoint(hash = "") {
    this.saveAddress();
    history.pushState(null, "", this.link() + hash);
  }

  /** @param {string} hash names the view, and is empty for the board */
  showView(hash) {
    this.#checkpoint(hash);
    this.dispatchEvent(new Event("view"));
  }

  /**
   * @param {GameTree} game
   * @param {GameNode} node
   */
  open(game, node = game.root.end()) {
    this.showView("");
    this.#show(game, node);
  }

  /**
   * @param {GameTree} game
   * @param {GameNode} node
   */
  #show(game, node) {
    [this.game, this.node] = [game, node];
    notify();
    this.saveAddress();
    this.dispatchEvent(new Event("open"));
    this.goTo(node);
  }

  /** @param {GameNode | undefined} node */
  goTo(node) {
    if (!node) return;
    this.node = node;
    clearTimeout(this.#addressTimer);
    const wait = this.#addressChanged + ADDRESS_MILLISECONDS - performance.now();
    if (wait > 0) this.#addressTimer = setTimeout(() => this.saveAddress(), wait);
    else this.saveAddress();
    if (this.#asked !== node.end()) this.refresh();
    this.changed();
  }

  /** @param {string} move */
  play(move) {
    if (this.node.legal.includes(move)) this.goTo(this.node.play(move));
  }

  /** Goes to the next or the previous alternative to the last move. @param {number} step */
  switchVariation(step) {
    const siblings = this.node.parent?.children ?? [];
    this.goTo(siblings[siblings.indexOf(this.node) + step]);
  }

  promote() {
    this.#checkpoint();
    this.node.promote();
    this.goTo(this.node);
  }

  /** Deletes the last move and all that follows it. */
  prune() {
    if (!this.node.parent) return;
    this.#checkpoint();
    this.node.remove();
    this.goTo(this.node.parent);
  }

  /** Asks what is proven along the line on show. */
  async refresh() {
    const request = ++this.#requests;
    this.#asked = this.node.end();
    try {
      /** @type {{positions: Known[]}} */
      const { positions } = await get("game", this.#asked.fields());
      if (request < this.#answered) return;
      this.#answered = request;
      for (const record of positions) this.knowledge.addStored(record);
      this.changed();
    } catch (error) {
      // The banner tells of an outage or a bad token. A contradiction must be heard of too.
      if (error instanceof Error && error.cause === 500) notify(error);
    }
  }
}
