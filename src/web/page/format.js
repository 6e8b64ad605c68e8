// Scores, counts and times in words.

/**
 * The number of squares, which is also the highest score.
 * @param {{position: string}} record
 */
export function squares(record) {
  return record.position.indexOf(" ");
}

/** @param {{position: string}} record */
export function isBlackToMove(record) {
  return record.position.endsWith("X");
}

/** @param {number} discs */
export function signed(discs) {
  return discs > 0 ? `+${discs}` : discs < 0 ? `−${-discs}` : "0";
}

/**
 * What kind of knowledge `bounds` are, and their shortest spelling.
 * @param {Bounds} bounds
 * @param {number} highest
 */
export function spell({ lower, upper }, highest) {
  if (lower === upper) return { kind: "exact", text: signed(lower) };
  const sides = [];
  if (lower > -highest) sides.push(`≥${signed(lower)}`);
  if (upper < highest) sides.push(`≤${signed(upper)}`);
  return sides.length ? { kind: "bound", text: sides.join("\n") } : { kind: "unknown", text: "?" };
}

/**
 * What is proven, as a headline.
 * @param {Known} known
 */
export function verdict(known) {
  const { lower, upper, value } = known;
  const [mover, other] = isBlackToMove(known) ? ["Black", "White"] : ["White", "Black"];
  const margin = value === null ? "by at least" : "by";
  if (lower > 0) return `${mover} wins ${margin} ${lower}`;
  if (upper < 0) return `${other} wins ${margin} ${-upper}`;
  if (value === 0) return "A draw";
  if (lower === 0 || upper === 0) return `${lower === 0 ? mover : other} does not lose`;
  return upper - lower === 2 * squares(known) ? "Not solved" : "Partly solved";
}

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} count */
export function compact(count) {
  return COMPACT.format(count).replace("B", "G").replace("K", "k");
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
  const [name, length] = units.find(([, length]) => seconds >= 2 * length) ?? ["s", 1];
  return `${compact(Math.round(seconds / length))} ${name}`;
}
