"""What is proven about one position, or about many as arrays."""

from __future__ import annotations

import operator
import struct
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._entries import Entry
from ._native import Position

if TYPE_CHECKING:
    import pandas as pd

    from ._native import _Packed

PASS = 64
"""The number of a pass. Squares are numbered from a1 = 0, b1 = 1 and a2 = 8."""

Masked: TypeAlias = "np.ma.MaskedArray[Any, np.dtype[np.int8]]"

# What lies under a mask. It is no score, so that an array without its mask gives itself away.
_MISSING = -128
_MOVES = PASS + 1

# One outcome, as src/rows.rs packs it.
_FIELDS = {
    "mover": "Q",
    "opponent": "Q",
    "nodes": "Q",
    "seconds": "d",
    "lower": "b",
    "upper": "b",
    "action": "b",
    "size": "B",
    "is_white": "?",
    "settled": "?",
    "imported": "?",
    "has_moves": "?",
}
_ROW = np.dtype([(name, "<" + code) for name, code in _FIELDS.items()])
_unpack = struct.Struct("<" + "".join(_FIELDS.values())).unpack

_NAMES = {8 * row + column: f"{'abcdefgh'[column]}{row + 1}" for row, column in np.ndindex(8, 8)}
_NAMES[PASS] = "pass"


def _masked(numbers: NDArray[np.int8]) -> Masked:
    return np.ma.MaskedArray(numbers, mask=numbers == _MISSING, fill_value=_MISSING)


def _exact(lower: NDArray[np.int8], upper: NDArray[np.int8]) -> Masked:
    return _masked(np.where(lower == upper, lower, np.int8(_MISSING)))


def _position(mover: int, opponent: int, size: int, is_white: bool) -> Position:
    return Position.from_bitboards(mover, opponent, size, "white" if is_white else "black")


class _MoveBounds:
    """The arrays of each move's bounds, whose last axis is the move's number."""

    def _edges(self) -> NDArray[np.int8] | None:
        raise NotImplementedError

    @cached_property
    def moves(self) -> Masked | None:
        """Each move's exact value for the side that plays it, if `all_moves` was asked for.

        The last axis has 65 places: a1 = 0, b1 = 1, ..., pass = 64. A place is masked if its move
        is illegal, or has only bounds.
        """
        edges = self._edges()
        return None if edges is None else _exact(edges[..., 0, :], edges[..., 1, :])

    @cached_property
    def moves_lower(self) -> Masked | None:
        """As `moves`, but each legal move's lower bound."""
        edges = self._edges()
        return None if edges is None else _masked(edges[..., 0, :])

    @cached_property
    def moves_upper(self) -> Masked | None:
        """As `moves`, but each legal move's upper bound."""
        edges = self._edges()
        return None if edges is None else _masked(edges[..., 1, :])


class Result(_MoveBounds):
    """What is proven about one position. Scores are for the side to move."""

    lower: int
    """The value is at least this."""
    upper: int
    """The value is at most this."""
    settled: bool
    """Whether all that was asked is answered. A budget may leave it False."""
    imported: bool
    """Whether it rests on a value that a database imported rather than proved."""
    nodes: int
    """The search that it took."""
    seconds: float
    """The time that it took."""
    line: list[str] | None
    """Perfect play to the end of the game, if `line` was asked for and all of it is proven."""

    def __init__(self, packed: _Packed) -> None:
        row, self._moves, lines = packed
        self._row = _unpack(row)
        _, _, self.nodes, self.seconds, self.lower, self.upper = self._row[:6]
        self.settled, self.imported = self._row[9:11]
        self.line = lines[0][1] if lines else None

    @property
    def position(self) -> Position:
        """The position that was asked about."""
        return _position(self._row[0], self._row[1], self._row[7], self._row[8])

    @property
    def value(self) -> int | None:
        """The exact value, or None if the bounds do not meet."""
        return self.lower if self.lower == self.upper else None

    @property
    def action(self) -> int | None:
        """The number of a move that is proven to reach `lower`, if there is one."""
        action: int = self._row[6]
        return None if action == _MISSING else action

    @property
    def move(self) -> str | None:
        """The name of that move, such as "f5" or "pass"."""
        return _NAMES.get(self._row[6])

    def _edges(self) -> NDArray[np.int8] | None:
        return np.frombuffer(self._moves, np.int8).reshape(2, _MOVES) if self._moves else None

    def __repr__(self) -> str:
        bounds = f"lower={self.lower}, upper={self.upper}"
        return f"Result({bounds}, value={self.value}, move={self.move!r})"


class Results(_MoveBounds):
    """What is proven about n positions, as arrays in their order. `results[i]` is a `Result`."""

    lower: NDArray[np.int8]
    """Each value is at least this."""
    upper: NDArray[np.int8]
    """Each value is at most this."""
    settled: NDArray[np.bool_]
    """Whether all that was asked is answered. A budget may leave some False."""
    imported: NDArray[np.bool_]
    """Whether a result rests on a value that a database imported rather than proved."""
    nodes: NDArray[np.uint64]
    """The search that each took."""
    seconds: NDArray[np.float64]
    """The time that each took."""
    entries: list[Entry] | None
    """The entries that were asked about, if the positions came from `read` or from a job."""

    def __init__(
        self, packed: _Packed, entries: list[Entry] | None = None, all_moves: bool = False
    ) -> None:
        rows, moves, lines = packed
        self._rows = np.frombuffer(rows, _ROW)
        self._lines = dict(lines)
        self._moves: NDArray[np.int8] | None = None
        if moves or all_moves:
            self._moves = np.full((len(self), 2, _MOVES), _MISSING, np.int8)
            listed = np.frombuffer(moves, np.int8).reshape(-1, 2, _MOVES)
            self._moves[self._rows["has_moves"]] = listed
        self.lower, self.upper, self.settled, self.imported, self.nodes, self.seconds = (
            self._rows[name].copy()
            for name in ("lower", "upper", "settled", "imported", "nodes", "seconds")
        )
        self.entries = entries

    @cached_property
    def value(self) -> Masked:
        """The exact values, masked where the bounds do not meet."""
        return _exact(self._rows["lower"], self._rows["upper"])

    @cached_property
    def action(self) -> Masked:
        """The number of a move that is proven to reach `lower`, masked where there is none."""
        return _masked(self._rows["action"].copy())

    @cached_property
    def move(self) -> list[str | None]:
        """The names of those moves."""
        return [_NAMES.get(action) for action in self._rows["action"].tolist()]

    @cached_property
    def line(self) -> list[list[str] | None]:
        """Each position's perfect play, if `line` was asked for and all of it is proven."""
        return [self._lines.get(index) for index in range(len(self))]

    @cached_property
    def positions(self) -> list[Position]:
        """The positions that were asked about."""
        fields = self._rows[["mover", "opponent", "size", "is_white"]]
        return [_position(*row) for row in fields.tolist()]

    @cached_property
    def bitboards(self) -> NDArray[np.uint64]:
        """An array of shape (n, 2): each mover's discs and each opponent's, with a1 at bit 0."""
        return np.stack([self._rows["mover"], self._rows["opponent"]], axis=1)

    def planes(self) -> NDArray[np.bool_]:
        """Each position's `planes()`, in an array of shape (n, 2, size, size)."""
        sizes = np.unique(self._rows["size"]).tolist() or [8]
        if len(sizes) > 1:
            raise ValueError(f"the boards have several sizes: {sizes}")
        bits = np.unpackbits(self.bitboards.view(np.uint8), bitorder="little")
        return bits.reshape(-1, 2, 8, 8)[..., : sizes[0], : sizes[0]].astype(np.bool_)

    def to_pandas(self) -> pd.DataFrame:
        """A row for each position, with columns named as in the command line's Parquet files."""
        from ._frame import frame

        return frame(self)

    def _edges(self) -> NDArray[np.int8] | None:
        return self._moves

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: SupportsIndex) -> Result:
        place = range(len(self))[operator.index(index)]
        moves = b"" if self._moves is None else self._moves[place].tobytes()
        lines = [(0, self._lines[place])] if place in self._lines else []
        return Result((bytearray(self._rows[place].tobytes()), bytearray(moves), lines))

    def __iter__(self) -> Iterator[Result]:
        return (self[place] for place in range(len(self)))

    def __repr__(self) -> str:
        return f"<Results of {len(self)} positions, {self.settled.sum()} settled>"
