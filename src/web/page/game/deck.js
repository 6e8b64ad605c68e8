// The puzzles that this browser keeps, and when each is to be asked.

const KEY = "outflank-puzzles";

/** The most that are kept. The learnt ones go first, and then the oldest. */
const MOST = 3000;

/** A puzzle that was missed comes back after these days, each time that it is then solved. */
const INTERVALS = [1, 3, 7];
const DAY_MILLISECONDS = 86_400_000;

/** It is read anew each time, since another tab may have changed it. @returns {Puzzle[]} */
function load() {
  return JSON.parse(localStorage.getItem(KEY) ?? "[]");
}

/** @param {Puzzle[]} deck */
function save(deck) {
  const worth = deck.toSorted((a, b) => Number(a.due !== null) - Number(b.due !== null));
  localStorage.setItem(KEY, JSON.stringify(worth.slice(-MOST)));
}

/** Adds those of `puzzles` that are new, and tells how many were. @param {Puzzle[]} puzzles */
export function add(puzzles) {
  const deck = load();
  const fresh = puzzles.filter(({ position }) => deck.every((old) => old.position !== position));
  if (fresh.length > 0) save([...deck, ...fresh]);
  return fresh.length;
}

export function forget() {
  localStorage.removeItem(KEY);
}

/** The puzzles to ask now, in their order; and how many come back later, or are learnt. */
export function survey() {
  const [deck, now] = [load(), Date.now()];
  const open = deck.filter(({ due }) => due !== null);
  const due = open.filter(({ due }) => (due ?? 0) <= now);
  due.sort((a, b) => (a.due ?? 0) - (b.due ?? 0));
  return { due, later: open.length - due.length, learnt: deck.length - open.length };
}

/**
 * Decides when the puzzle at `position` comes back. One that was not solved goes behind the others.
 * @param {string} position
 * @param {"solved" | "missed" | "skipped"} outcome
 */
export function reschedule(position, outcome) {
  const deck = load();
  const puzzle = deck.find((other) => other.position === position);
  if (!puzzle) return;
  if (outcome === "solved") {
    const days = INTERVALS[puzzle.streak ?? INTERVALS.length];
    puzzle.due = days === undefined ? null : Date.now() + days * DAY_MILLISECONDS;
    if (puzzle.streak !== undefined) puzzle.streak += 1;
  } else {
    puzzle.due = Date.now();
    if (outcome === "missed") puzzle.streak = 0;
  }
  save(deck);
}
