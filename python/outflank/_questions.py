"""The arguments that `solve`, a database and a client share, in the native module's terms."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._entries import Entry
from ._native import Position
from ._results import Result, Results

if TYPE_CHECKING:
    from ._native import _Ask, _Limits, _Packed

One: TypeAlias = str | Position | Entry
Many: TypeAlias = Iterable[One] | NDArray[np.integer[Any]]

# The edges of a window that holds every score.
_INFINITY = 65


class Question(TypedDict, total=False):
    """The keywords that say what to prove, and what that may cost. `solve` describes them."""

    all_moves: bool
    line: bool
    wld: bool
    at_least: int | None
    at_most: int | None
    size: int
    max_nodes: float | None
    entry_nodes: float | None
    time: float | None


def question(
    *,
    all_moves: bool = False,
    line: bool = False,
    wld: bool = False,
    at_least: int | None = None,
    at_most: int | None = None,
    size: int = 8,
    max_nodes: float | None = None,
    entry_nodes: float | None = None,
    time: float | None = None,
) -> tuple[_Ask, _Limits]:
    """Check the keywords of a `Question`."""
    if wld + (at_least is not None) + (at_most is not None) > 1:
        raise ValueError("give only one of wld, at_least and at_most")
    alpha, beta = (-1, 1) if wld else (-_INFINITY, _INFINITY)
    if at_least is not None:
        alpha, beta = at_least - 1, at_least
    elif at_most is not None:
        alpha, beta = at_most, at_most + 1
    limits = _count("max_nodes", max_nodes), _count("entry_nodes", entry_nodes), time
    return (alpha, beta, all_moves, line, size), limits


def _count(name: str, nodes: float | None) -> int | None:
    if nodes is not None and not 1 <= nodes <= 1e19:
        raise ValueError(f"{name} must be from 1 to 1e19")
    return None if nodes is None else int(nodes)


def listed(positions: One | Many) -> bytes | list[Any]:
    """`positions` as a list, or as the bytes of their bitboards."""
    if isinstance(positions, One):
        return [positions]
    if hasattr(positions, "__array__"):
        array = np.asarray(positions)
        if array.ndim != 1 or array.dtype.kind not in "OUT":
            return _bitboards(array)
    return list(positions)


def _bitboards(array: NDArray[Any]) -> bytes:
    # Libraries without unsigned integers keep the same bits in signed ones.
    if array.shape[1:] != (2,) or array.dtype.kind not in "iu" or array.dtype.itemsize != 8:
        raise ValueError(
            "an array of positions must be uint64 of shape (n, 2), the mover's and the opponent's "
            f"bitboards, not {array.dtype} of shape {array.shape}"
        )
    return array.astype("<u8").tobytes()


def answer(
    positions: One | Many, items: bytes | list[Any], packed: _Packed, all_moves: bool
) -> Result | Results:
    """What a call about `positions` returns. `items` is what `listed` made of them."""
    if isinstance(positions, One):
        return Result(packed)
    if isinstance(items, list) and items and all(isinstance(item, Entry) for item in items):
        return Results(packed, items, all_moves)
    return Results(packed, None, all_moves)


def require_full(name: str) -> None:
    """Raise unless this build has the class `name`."""
    if not _native.IS_FULL:
        raise ImportError(
            f"this build of outflank has only the solver and the readers; {name} needs the full "
            "wheel, which scripts/build-wheel makes"
        )
