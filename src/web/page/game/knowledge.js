// What the server has said about positions: proven bounds, and apart from them, estimates.

import { opposite } from "../format.js";
import { finalScore, squares } from "./rules.js";

/** @import {GameNode} from "./tree.js" */

/** The most positions that are remembered, of each kind. */
const MOST = 5000;

/**
 * @param {number} discs
 * @param {Bounds} bounds
 */
export function within(discs, { lower, upper }) {
  return Math.max(lower, Math.min(upper, discs));
}

/**
 * What `first` and `second` prove together. If they disagree, `first` stands.
 * @param {Bounds} first
 * @param {Bounds | undefined} second
 */
export function intersect(first, second = first) {
  const [lower, upper] = [Math.max(first.lower, second.lower), Math.min(first.upper, second.upper)];
  return lower <= upper ? { lower, upper } : { lower: first.lower, upper: first.upper };
}

/**
 * A proof overrides an estimate, or holds it within its bounds.
 * @param {Estimate | null | undefined} estimate
 * @param {Bounds} bounds
 */
function correct(estimate, bounds) {
  if (!estimate || bounds.lower === bounds.upper) return undefined;
  return { ...estimate, score: within(estimate.score, bounds) };
}

/** The value of a position or a move, or else the estimate of it. @param {Assessment} assessment */
export function likely({ lower, upper, estimate }) {
  return lower === upper ? lower : estimate?.score;
}

/** How far the search behind `survey` has come. @param {Known | undefined} survey */
function reach(survey) {
  const depths = survey?.moves.map((m) => (m.lower === m.upper ? 99 : (m.estimate?.depth ?? 0)));
  return depths?.reduce((sum, depth) => sum + depth, 0) ?? 0;
}

/**
 * @template Value
 * @param {Map<string, Value>} map
 * @param {string} position
 * @param {Value} value
 */
function remember(map, position, value) {
  map.delete(position);
  map.set(position, value);
  if (map.size > MOST) map.delete(map.keys().next().value ?? "");
}

export class Knowledge {
  /** From the database. @type {Map<string, Known>} */
  #stored = new Map();
  /** From searches, whose proofs need not be stored. @type {Map<string, Known>} */
  #searched = new Map();
  /** From the books. @type {Map<string, Known>} */
  #booked = new Map();

  /**
   * Takes the database's `records` of the positions along a line. What is proven after a move also
   * holds of that move, and so may bound the positions before it.
   * @param {Known[]} records
   * @param {string[]} moves
   */
  addLine(records, moves) {
    for (const [index, record] of [...records.entries()].reverse()) {
      const [next, played] = [
        records[index + 1],
        record.moves.find(({ move }) => move === moves[index]),
      ];
      if (next && played) {
        Object.assign(played, intersect(played, opposite(next)));
        const most = (/** @type {keyof Bounds} */ end) =>
          Math.max(...record.moves.map((move) => move[end]));
        Object.assign(record, intersect(record, { lower: most("lower"), upper: most("upper") }));
      }
      this.#addStored(record);
    }
  }

  /** @param {Known} record */
  #addStored(record) {
    const [before, { position }] = [this.#stored.get(record.position), record];
    // Bounds that were revoked may also be behind what a search said.
    if (before && (record.lower < before.lower || record.upper > before.upper)) {
      this.#searched.delete(position);
    }
    remember(this.#stored, position, record);
  }

  /** @param {Known} survey */
  addSearched(survey) {
    if (reach(survey) < reach(this.#searched.get(survey.position))) return;
    remember(this.#searched, survey.position, survey);
  }

  /** @param {Known} record */
  addBooked(record) {
    remember(this.#booked, record.position, record);
  }

  forgetBooks() {
    this.#booked.clear();
  }

  /**
   * What is proven of `node`, also by the positions before it. So a move's value does not vanish
   * once it is played.
   * @param {GameNode} node
   * @returns {Bounds}
   */
  #bounds({ position, parent, move }) {
    const unknown = { lower: -squares(position), upper: squares(position) };
    const own = intersect(this.#stored.get(position) ?? unknown, this.#searched.get(position));
    if (!parent) return own;
    const [a, b] = [this.#stored, this.#searched].map((map) =>
      map.get(parent.position)?.moves.find((other) => other.move === move),
    );
    const before = this.#bounds(parent);
    const most = parent.legal.length === 1 ? before : { ...unknown, upper: before.upper };
    return intersect(own, opposite(intersect(intersect(most, a), b)));
  }

  /** Whether a search of `position` has run its course. @param {string} position */
  isSurveyed(position) {
    return this.#searched.get(position)?.isFinal ?? false;
  }

  /** @param {string} position */
  markSurveyed(position) {
    const survey = this.#searched.get(position);
    if (survey) survey.isFinal = true;
  }

  /**
   * All that is known of the position at `node`, with the best moves first.
   * @param {GameNode} node
   * @returns {Known}
   */
  of(node) {
    const { position, legal } = node;
    const highest = squares(position);
    const unknown = { lower: -highest, upper: highest };
    if (legal.length === 0) {
      const score = finalScore(position);
      return { position, lower: score, upper: score, move: null, moves: [] };
    }
    const [stored, searched, booked] = [this.#stored, this.#searched, this.#booked].map((map) =>
      map.get(position),
    );
    const bounds = this.#bounds(node);
    const moves = legal.map((move) => {
      const [a, b, book] = [stored, searched, booked].map((record) =>
        record?.moves.find((other) => other.move === move),
      );
      const own = intersect(intersect(a ?? unknown, b), { lower: -highest, upper: bounds.upper });
      const estimate = correct(b?.estimate ?? book?.estimate, own);
      return { move, ...own, estimate, games: book?.games };
    });
    /** @param {Assessment} move */
    const rank = (move) => likely(move) ?? move.lower;
    moves.sort((a, b) => rank(b) - rank(a) || b.lower - a.lower || b.upper - a.upper);
    const best = moves.find(({ lower }) => lower >= bounds.lower && lower > -highest);
    const isAnyBest = legal.length === 1 || bounds.upper === -highest;
    return {
      position,
      ...bounds,
      move: best?.move ?? (isAnyBest ? (legal[0] ?? null) : null),
      moves,
      estimate: correct(searched?.estimate ?? booked?.estimate, bounds),
      imported: stored?.imported || searched?.imported,
    };
  }
}
