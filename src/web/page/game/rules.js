// The rules, so that a move never waits for the server. A position is spelt as the API spells it:
// cells of X, O and -, a space, and the side to move.

const DIRECTIONS = [-1, 0, 1]
  .flatMap((across) => [-1, 0, 1].map((down) => ({ across, down })))
  .filter(({ across, down }) => across || down);

/** The number of squares, which is also the highest score. @param {string} position */
export function squares(position) {
  return position.length - 2;
}

/** @param {string} position */
export function widthOf(position) {
  return Math.sqrt(squares(position));
}

/** @param {string} position */
export function isBlackToMove(position) {
  return position.endsWith("X");
}

/**
 * @param {string} position
 * @param {string} symbol
 */
export function count(position, symbol) {
  return position.slice(0, -2).split(symbol).length - 1;
}

/** The names of the squares in reading order. @param {number} width */
export function squareNames(width) {
  const name = (/** @type {number} */ index) =>
    `${"abcdefgh"[index % width]}${Math.floor(index / width) + 1}`;
  return Array.from({ length: width * width }, (_, index) => name(index));
}

/** @param {number} width */
export function startOf(width) {
  const before = "-".repeat((width / 2 - 1) * (width + 1));
  return `${before}OX${"-".repeat(width - 2)}XO${before} X`;
}

/** @param {string} position */
function passed(position) {
  return position.slice(0, -1) + (isBlackToMove(position) ? "O" : "X");
}

/**
 * The indices of the discs that a move at `index` would flip.
 * @param {string} position
 * @param {number} index
 */
function flips(position, index) {
  if (position[index] !== "-") return [];
  const [width, mover] = [widthOf(position), position.at(-1)];
  return DIRECTIONS.flatMap(({ across, down }) => {
    const run = [];
    let [column, row] = [(index % width) + across, Math.floor(index / width) + down];
    for (; Math.min(column, row) >= 0 && Math.max(column, row) < width; row += down) {
      const cell = position[row * width + column];
      if (cell === mover) return run;
      if (cell === "-") break;
      run.push(row * width + column);
      column += across;
    }
    return [];
  });
}

/** Only a pass if one is forced, and nothing if the game is over. @param {string} position */
export function legalMoves(position) {
  const placements = (/** @type {string} */ at) =>
    squareNames(widthOf(at)).filter((_, index) => flips(at, index).length > 0);
  const moves = placements(position);
  return moves.length === 0 && placements(passed(position)).length > 0 ? ["pass"] : moves;
}

/**
 * @param {string} position
 * @param {string} move a legal one
 */
export function after(position, move) {
  if (move === "pass") return passed(position);
  const [cells, index] = [[...position], squareNames(widthOf(position)).indexOf(move)];
  for (const taken of [index, ...flips(position, index)]) cells[taken] = position.slice(-1);
  return passed(cells.join(""));
}

/** The score of a finished game for the side to move. @param {string} position */
export function finalScore(position) {
  const lead = count(position, "X") - count(position, "O");
  return (isBlackToMove(position) ? 1 : -1) * (lead + Math.sign(lead) * count(position, "-"));
}
