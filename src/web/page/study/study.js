// The game under study, the place in it, and the browser's history of both.

import { get, Outage, readGames } from "../api.js";
import { notify } from "../dom.js";
import { Knowledge } from "../game/knowledge.js";
import { plainStart, readLink, writeLink } from "../game/link.js";
import { currentRivals } from "../game/review.js";
import { startOf } from "../game/rules.js";
import { newGame } from "../game/tree.js";

/** @import {GameNode, GameTree} from "../game/tree.js" */

/** Browsers refuse to change the address much more often than this. */
const ADDRESS_MILLISECONDS = 350;

/** How long a notice stays at least, if its cause passes by itself. */
const NOTICE_MILLISECONDS = 4000;

/**
 * The game in the query of a link, and the place in it.
 * @param {URLSearchParams} query
 */
export async function followLink(query) {
  const start = plainStart(query);
  if (start) return readLink(query, start, "");
  const text = new Blob([query.get("q") ?? ""]);
  const [first] = (await readGames([text], Number(query.get("size") ?? 8))).games;
  if (!first || first.error) throw new Error(first?.error);
  return readLink(query, first.start, first.moves);
}

/**
 * It sends the event `change` when there is more to draw, `open` when another game is put on the
 * board, `restore` when the address has been followed, and `view` when it names another view.
 */
export class Study extends EventTarget {
  knowledge = new Knowledge();
  /** @type {Activity} */
  activity = {};
  /** Whether the notice on show still applies. */
  #holds = () => true;
  /** The end of the line that the server was last asked about. @type {GameNode | undefined} */
  #asked;
  /** @type {{position: string, cost: Cost} | undefined} */
  #price;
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

  /**
   * Shows a message or an error until the board moves on, or until `holds` says that its cause has
   * passed.
   * @param {unknown} message
   */
  tell(message, holds = () => true) {
    const [node, since, answered] = [this.node, performance.now(), this.#answered];
    const isMended = () => message instanceof Outage && this.#answered > answered;
    const isFresh = () => performance.now() - since < NOTICE_MILLISECONDS;
    this.#holds = () => node === this.node && (isFresh() || (holds() && !isMended()));
    notify(message);
  }

  /** Notes a change of what the user is in the middle of. @param {Activity} change */
  engage(change) {
    Object.assign(this.activity, change);
    this.saveAddress();
    this.changed();
  }

  changed() {
    if (!this.#holds()) this.tell(undefined);
    this.dispatchEvent(new Event("change"));
  }

  /** The address of the game and the place in it, without the view. */
  link() {
    return writeLink(this.game, this.node);
  }

  /** Brings the address up to date at once. */
  saveAddress() {
    clearTimeout(this.#addressTimer);
    const isSame = JSON.stringify(history.state ?? {}) === JSON.stringify(this.activity);
    if (isSame && location.search === this.link()) return;
    this.#addressChanged = performance.now();
    history.replaceState(this.activity, "", this.link() + location.hash);
  }

  /** Puts the game in the address on the board. */
  async restore() {
    clearTimeout(this.#addressTimer);
    const activity = structuredClone(history.state) ?? {};
    if (location.search !== this.link()) await this.#follow(activity);
    else this.activity = activity;
    this.refresh();
    this.dispatchEvent(new Event("restore"));
  }

  /** @param {Activity} activity */
  async #follow(activity) {
    const query = new URLSearchParams(location.search);
    if (!query.has("q") && !query.has("size")) query.set("size", `${this.info.size}`);
    try {
      const { game, node } = await followLink(query);
      this.#show(game, node, activity);
    } catch (error) {
      // The address is left as it is, so that it can be mended.
      this.tell(new Error(`this link cannot be opened: ${/** @type {Error} */ (error).message}`));
    }
  }

  /** Leaves the game as it is now in the history, so that Back returns to it. */
  #checkpoint(hash = "") {
    this.saveAddress();
    history.pushState(this.activity, "", this.link() + hash);
  }

  /** @param {string} hash names the view, and is empty for the board */
  showView(hash) {
    this.#checkpoint(hash);
    this.dispatchEvent(new Event("view"));
  }

  /**
   * @param {GameTree} game
   * @param {GameNode} node
   * @param {Activity} activity
   */
  open(game, node = game.root.end(), activity = {}) {
    this.showView("");
    this.#show(game, node, activity);
  }

  /**
   * @param {GameTree} game
   * @param {GameNode} node
   * @param {Activity} activity
   */
  #show(game, node, activity) {
    [this.game, this.node, this.activity] = [game, node, activity];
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
    // Moves in a game come slowly, and a reload must lose none.
    const { match, attempt } = this.activity;
    const isPlaying = (match && !match.isOver) || (attempt && !attempt.isRevealed);
    if (wait > 0 && !isPlaying) this.#addressTimer = setTimeout(() => this.saveAddress(), wait);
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

  /** Asks what it would take to solve `position`. @param {string} position */
  async price(position) {
    /** @type {Cost} */
    const cost = await get("cost", { q: position });
    if (position === this.node.position) this.#price = { position, cost };
  }

  /** What it would take to solve the position on the board, once that is known. */
  get cost() {
    return this.#price?.position === this.node.position ? this.#price.cost : undefined;
  }

  /** Asks what is proven along the line to `end`, and where the review on show now turns. */
  async refresh(end = this.node.end()) {
    const request = ++this.#requests;
    this.#asked = end;
    try {
      const lines = new Set([end, end.reviewedEnd() ?? end]);
      const replies = await Promise.all([...lines].map((line) => this.#ask(line)));
      if (request < this.#answered) return;
      this.#answered = request;
      for (const { positions, moves, turning_point: turn, ending } of replies) {
        this.knowledge.addLine(positions, moves);
        if (ending) ending.turn = turn;
      }
      this.changed();
    } catch (error) {
      // The banner tells of an outage or a bad token. A contradiction must be heard of too.
      if (error instanceof Error && error.cause === 500) {
        this.tell(error, () => this.#answered < request);
      }
    }
  }

  /** @param {GameNode} end */
  async #ask(end) {
    const { ending } = end;
    const fits = ending?.rivals?.split("_").length === end.reviewed().length;
    const rivals = fits && { rivals: currentRivals(end, this.knowledge) };
    /** @type {{positions: Known[], moves: string[], turning_point: TurningPoint | null}} */
    const reply = await get("game", { ...end.fields(), ...rivals });
    return { ...reply, ending };
  }
}
