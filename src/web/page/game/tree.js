// A game as a tree. A node's first child carries on its line, and the others start variations.
// Where a game's record has ended, all children do.

import { after, count, legalMoves, squares, startOf, widthOf } from "./rules.js";

/** @typedef {{root: GameNode, tags: Tags}} GameTree */

let lastId = 0;

export class GameNode {
  id = `${++lastId}`;
  /** @type {GameNode[]} */
  children = [];
  /** What a review made of it. @type {Remark | undefined} */
  remark;
  /** Set where a record or a reviewed line ends. @type {Ending | undefined} */
  ending;

  /**
   * @param {string} position
   * @param {GameNode} [parent]
   * @param {string} [move] the move that leads here from the parent
   */
  constructor(position, parent, move = "") {
    this.position = position;
    this.parent = parent;
    this.move = move;
    this.legal = legalMoves(position);
  }

  /** The number that players give its move: 1 for the first disc placed in a game. */
  get number() {
    return squares(this.position) - 4 - count(this.position, "-");
  }

  /** The child that carries its line on. @returns {GameNode | undefined} */
  get next() {
    return this.ending ? undefined : this.children[0];
  }

  /**
   * The child that `move` leads to, which is added if it is new.
   * @param {string} move
   * @returns {GameNode}
   */
  play(move) {
    const known = this.children.find((child) => child.move === move);
    if (known) return known;
    if (!this.legal.includes(move)) throw new Error(`“${move}” is not a legal move there`);
    const child = new GameNode(after(this.position, move), this, move);
    this.children.push(child);
    return child;
  }

  /** The nodes from the root to this one. @returns {GameNode[]} */
  path() {
    return [...(this.parent?.path() ?? []), this];
  }

  /** Where its line ends. @returns {GameNode} */
  end() {
    return this.next?.end() ?? this;
  }

  /** This node and all below it, each before its children. @returns {GameNode[]} */
  all() {
    return [this, ...this.children.flatMap((child) => child.all())];
  }

  isOnMainLine() {
    return this.path().every((node) => !node.parent || node.parent.next === node);
  }

  /** Makes the line through this node the main line. */
  promote() {
    for (const node of this.path()) node.lead();
  }

  /** Makes it carry on its parent's line. */
  lead() {
    if (!this.parent) return;
    this.remove();
    this.parent.children.unshift(this);
    this.parent.ending = undefined;
  }

  /** The end of the reviewed line that it is on, or that it last left. */
  reviewedEnd() {
    const ends = this.path().map((node) => node.end());
    return ends.findLast(({ ending }) => ending?.rivals !== undefined);
  }

  remove() {
    this.parent?.children.splice(this.parent.children.indexOf(this), 1);
  }

  /** The nodes that the review which ends here went through. */
  reviewed() {
    return this.path().slice(-(this.ending?.rivals?.split("_").length ?? 1));
  }

  /** The fields that name the game up to here, in a request or a link, after `skipped` moves. */
  fields(skipped = 0) {
    const path = this.path().slice(skipped);
    const [start, size] = [path[0]?.position ?? "", widthOf(this.position)];
    const moves = path
      .slice(1)
      .map(({ move }) => move)
      .join("");
    return { q: start === startOf(size) ? "start" : start, size, moves };
  }
}

/**
 * @param {string} position
 * @param {Tags} tags
 * @returns {GameTree}
 */
export function newGame(position, tags = {}) {
  return { root: new GameNode(position), tags };
}
