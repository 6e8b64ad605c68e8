#!/usr/bin/env python3
"""Check the structure of an Outflank certificate, and write its leaves for any solver.

    zstd -dc proof.cert | python3 check_certificate.py >leaves.csv

It follows "Format" in docs/certificates.md, and needs only Python 3.10. Status 0 means that the
roots' bounds follow from the leaves: they are proven once a solver has found every row true.
"""

import math
import re
import sys
from collections.abc import Iterable, Iterator

SWAP = str.maketrans("XO", "OX")
DIRECTIONS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]

Claim = tuple[str, str, int]
"""A board with X to move, a relation and a score."""


def require(condition: object, fault: str) -> None:
    """Refuse the certificate unless `condition` is true."""
    if not condition:
        raise ValueError(fault)


def placements(board: str) -> dict[str, str]:
    """Return each square that X can take, with the board after it and the colours exchanged."""
    width, found = math.isqrt(len(board)), {}
    for square in (square for square, cell in enumerate(board) if cell == "-"):
        (row, column), flips = divmod(square, width), []
        for down, right in DIRECTIONS:
            ray = [(row + step * down, column + step * right) for step in range(1, width)]
            line = [r * width + c for r, c in ray if 0 <= r < width and 0 <= c < width]
            if run := re.match("(O+)X", "".join(board[place] for place in line)):
                flips += line[: len(run[1])]
        if flips:
            after = ("X" if i == square or i in flips else cell for i, cell in enumerate(board))
            found[f"{'abcdefgh'[column]}{row + 1}"] = "".join(after).translate(SWAP)
    return found


def moves(board: str) -> dict[str, str]:
    """As `placements`, with a pass where that is forced. A finished game has none."""
    passed = board.translate(SWAP)
    return placements(board) or ({"pass": passed} if placements(passed) else {})


def play(board: str, move: str) -> str:
    """Return the board after `move`."""
    legal = moves(board)
    require(move in legal, f"the move {move!a} is illegal")
    return legal[move]


def canonical(board: str) -> str:
    """Return the least of the eight reflections and rotations."""
    width, images = math.isqrt(len(board)), []
    for _ in range(4):
        board = "".join(board[column::width] for column in range(width))
        images.append(board)
        board = "".join(board[row : row + width][::-1] for row in range(0, len(board), width))
        images.append(board)
    return min(images)


def allows(relation: str, bound: int, score: int) -> bool:
    """Return whether `score` meets a bound."""
    return score >= bound if relation == ">=" else score <= bound


def number(word: str) -> int:
    """Read an integer."""
    require(re.fullmatch("[+-]?[0-9]+", word), f"{word!a} is not a number")
    return int(word)


def split(lines: Iterable[bytes]) -> Iterator[list[str]]:
    """Yield the words of each line."""
    for line in lines:
        require(len(line) <= 1024, "a line is longer than 1,024 bytes")
        yield re.findall("[^ \t\r\n\f]+", line.decode(errors="replace"))


class Checker:
    """One pass over the lines, which keeps the claims that are needed and have no record yet."""

    def __init__(self) -> None:
        self.needed: dict[tuple[str, str], int] = {}
        self.leaves: list[Claim] = []
        self.roots: list[str] = []
        self.root = ""
        self.root_moves: set[str] = set()
        self.sources = self.records = 0
        self.last: tuple[tuple[int, bool, int, str, str], int] | None = None

    def need(self, board: str, relation: str, bound: int) -> None:
        """Note a claim, unless the rules decide it."""
        size, lead = len(board), board.count("X") - board.count("O")
        if allows(relation, bound, size) and allows(relation, bound, -size):
            return
        if not moves(board):
            score = lead + ((lead > 0) - (lead < 0)) * board.count("-")
            require(allows(relation, bound, score), f"the finished game {board} is worth {score}")
            return
        key, strongest = (canonical(board), relation), max if relation == ">=" else min
        self.needed[key] = strongest(bound, self.needed.get(key, bound))

    def need_bounds(self, board: str, lower: int, upper: int) -> None:
        """Note the claims of a root or of its move."""
        require(self.records == 0, "roots and their moves come before the records")
        are_scores = -len(board) <= lower <= upper <= len(board) and lower % 2 == upper % 2 == 0
        require(are_scores, "the bounds are impossible")
        self.need(board, ">=", lower)
        self.need(board, "<=", upper)

    def record(self, board: str, relation: str, bound: int, reason: list[str]) -> None:
        """Check that a record is needed and in its place, and note what it rests on."""
        require(self.needed.pop((board, relation), None) == bound, "this record is not needed")
        place = (-board.count("-"), bool(placements(board)), len(board), board, relation)
        if self.last:
            require(self.last[0] < place, "the records are out of order")
            require(self.last[0][3] != board or bound <= self.last[1], "the bounds cross")
        self.last, self.records = (place, bound), self.records + 1
        match relation, reason:
            case ">=", ["play", move]:
                self.need(play(board, move), "<=", -bound)
            case "<=", ["all"]:
                for after in moves(board).values():
                    self.need(after, ">=", -bound)
            case _, ["search" | "import", source]:
                require(1 <= number(source) <= self.sources, "the source is not declared")
                self.leaves.append((board, relation, bound))
            case _:
                raise ValueError("the record has no reason")

    def check(self, text: Iterable[bytes]) -> None:
        """Read a whole certificate, and raise `ValueError` at its first fault."""
        lines = split(text)
        head = " ".join(next(lines, [])).lstrip("\ufeff ")
        known = head in ("outflank-certificate 1", "outflank-certificate 2")
        require(known, "this is not the text of format 1 or 2; unpack it with `zstd -dc`")
        for words in filter(None, lines):
            require(self.roots or words[0] == "root", "the root is missing")
            match words:
                case ["root", cells, "X" | "O" as side, lower, upper]:
                    is_board = len(cells) in (16, 36, 64) and set(cells) <= set("XO-")
                    require(is_board, "the root is not a board")
                    require(head[-1] == "2" or not self.roots, "format 1 has one root")
                    self.root = cells if side == "X" else cells.translate(SWAP)
                    self.root_moves = set()
                    self.need_bounds(self.root, number(lower), number(upper))
                    self.roots.append(f"{cells} {side} is from {lower} to {upper}")
                case ["move", move, lower, upper]:
                    require(move not in self.root_moves, "a move of a root is repeated")
                    self.root_moves.add(move)
                    self.need_bounds(play(self.root, move), -number(upper), -number(lower))
                case ["source", source, *_]:
                    self.sources += 1
                    require(number(source) == self.sources, "a source is out of order")
                case ["end", count]:
                    require(not self.needed, f"{next(iter(self.needed), '')} has no record")
                    require(number(count) == self.records, "the count of records is wrong")
                    require(not any(lines), "the file goes on after its end")
                    return
                case [board, ">=" | "<=" as relation, bound, *reason]:
                    self.record(board, relation, number(bound), reason)
                case _:
                    raise ValueError(f"{' '.join(words)!a:.100} is not a line of a certificate")
        raise ValueError("the file is cut off")


def row(board: str, relation: str, bound: int) -> str:
    """Return a leaf as CSV: a window that decides it, and the bounds that it claims."""
    if relation == ">=":
        return f"{board} X,{bound - 1},{bound},{bound},{len(board)}"
    return f"{board} X,{bound},{bound + 1},{-len(board)},{bound}"


if __name__ == "__main__":
    checker = Checker()
    try:
        checker.check(sys.stdin.buffer)
    except ValueError as fault:
        sys.exit(f"invalid after {checker.records} records: {fault}")
    print("position,alpha,beta,lower,upper", *(row(*leaf) for leaf in checker.leaves), sep="\n")
    condition = f"If all {len(checker.leaves)} leaves are true:"
    print(condition, *checker.roots, sep="\n", file=sys.stderr)
