"""Solving positions in this process."""

from __future__ import annotations

from typing import TYPE_CHECKING, overload

from . import _native
from ._questions import Many, One, Question, answer, listed, question
from ._results import Result, Results

if TYPE_CHECKING:
    from typing_extensions import Unpack


class SolveOptions(Question, total=False):
    """The keywords of `solve`."""

    threads: int | None
    hash_bytes: int | None


# A string is also an iterable of strings, but stands for one position.
@overload
def solve(positions: One, **options: Unpack[SolveOptions]) -> Result: ...  # type: ignore[overload-overlap]
@overload
def solve(positions: Many, **options: Unpack[SolveOptions]) -> Results: ...
def solve(
    positions: One | Many,
    *,
    threads: int | None = None,
    hash_bytes: int | None = None,
    **options: Unpack[Question],
) -> Result | Results:
    """Prove the value of one position, which gives a `Result`, or of many, which gives `Results`.

    A position is a `Position`, an `Entry`, or text: "start", a board with its side to move, or a
    move list. Many are an iterable of those, or a uint64 array of shape (n, 2) with the bitboards
    of the mover and the opponent. A bad one raises an exception with its index, before any search.

    Other Python threads run meanwhile, and Ctrl-C stops it. The solver's table is kept for the next
    call with the same `threads` and `hash_bytes`.

    Keywords:
        all_moves: Apply the goal to every legal move, for `moves`.
        line: Also prove perfect play to the end of the game, and so the exact value.
        wld: Ask only for win, draw or loss, rather than the exact value.
        at_least, at_most: Ask only whether the value is at least, or at most, this.
        size: The board of "start", move lists and bitboards: 4, 6 or 8.
        max_nodes, time: Stop after about this many nodes, or seconds, in all. What is left over
            is not `settled`, and has the bounds so far.
        entry_nodes: Give up a position after about this many nodes.
        threads: By default all cores. With 1, moves and node counts are repeatable.
        hash_bytes: The size of the table, by default 512 MiB.
    """
    ask, limits = question(**options)
    items = listed(positions)
    packed = _native.solve(items, ask, limits, (threads, hash_bytes))
    return answer(positions, items, packed, all_moves=ask[2])
