// Scores, counts and times in words.

import { isBlackToMove, squares } from "./game/rules.js";

/** @param {number} discs */
export function signed(discs) {
  return discs > 0 ? `+${discs}` : discs < 0 ? `−${-discs}` : "0";
}

/** An estimate, which must never look like a proven score. @param {number} discs */
export function about(discs) {
  return `≈${signed(discs)}`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function plural(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** The side to move, and then the other. @param {string} position */
export function sides(position) {
  return /** @type {[string, string]} */ (
    isBlackToMove(position) ? ["Black", "White"] : ["White", "Black"]
  );
}

/** The same bounds, for the other side. @param {Bounds} bounds */
export function opposite({ lower, upper }) {
  return { lower: -upper, upper: -lower };
}

/**
 * What kind of knowledge `bounds` are, and their shortest spelling.
 * @param {Bounds} bounds
 * @param {number} highest
 */
export function spell({ lower, upper }, highest) {
  if (lower === upper) return { kind: "exact", text: signed(lower) };
  const ends = [];
  if (lower > -highest) ends.push(`≥${signed(lower)}`);
  if (upper < highest) ends.push(`≤${signed(upper)}`);
  return ends.length ? { kind: "bound", text: ends.join("\n") } : { kind: "unknown", text: "?" };
}

/**
 * What is proven of the result, as a headline. It is empty if nothing is.
 * @param {Bounds & {position: string}} known
 */
export function verdict({ lower, upper, position }) {
  const [mover, other] = sides(position);
  const margin = lower === upper ? "by" : "by at least";
  if (lower > 0) return `${mover} wins ${margin} ${lower}`;
  if (upper < 0) return `${other} wins ${margin} ${-upper}`;
  if (lower === upper) return "A draw";
  if (lower === 0 || upper === 0) return `${lower === 0 ? mover : other} does not lose`;
  return "";
}

/**
 * The verdict, or else the bounds and whose they are.
 * @param {Bounds & {position: string}} known
 */
export function standing(known) {
  const { lower, upper, position } = known;
  if (upper - lower === 2 * squares(position)) return "Not solved";
  const range = `${sides(position)[0]} gets from ${signed(lower)} to ${signed(upper)}`;
  return verdict(known) || range;
}

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} count */
export function compact(count) {
  if (count >= 1e15) return count.toExponential(1).replace(/\.0|\+/g, "");
  return COMPACT.format(count).replace("B", "G").replace("K", "k");
}

/** The interval of a forecast. @param {Left} left */
export function rangeLeft({ nodes_left_low: low, nodes_left_high: high }) {
  return `${compact(low)} to ${compact(high)}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  /** @type {[string, number][]} */
  const units = [
    ["years", 31557600],
    ["days", 86400],
    ["h", 3600],
    ["min", 60],
  ];
  if (seconds > 0 && seconds < 1) return `${Math.ceil(seconds * 1000)} ms`;
  const [name, length] = units.find(([, length]) => seconds >= 2 * length) ?? ["s", 1];
  return `${compact(Math.round(seconds / length))} ${name}`;
}

/** A time that a model predicts, to the one figure that it deserves. @param {number} seconds */
export function roughly(seconds) {
  if (seconds < 1) return "under a second";
  const rounded = duration(seconds).replace(/^[\d.]+/, (n) => `${+Number(n).toPrecision(1)}`);
  return `about ${rounded}`;
}
