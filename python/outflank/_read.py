"""Reading positions and games from files."""

from __future__ import annotations

import operator
import os
import warnings
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Literal, SupportsIndex, TypeAlias, TypedDict

from . import _native
from ._entries import BadEntryError, Entry, from_origin

if TYPE_CHECKING:
    from typing_extensions import Unpack

Path: TypeAlias = str | os.PathLike[str]


class ReadOptions(TypedDict, total=False):
    """The keywords of `iter_read`."""

    empties: SupportsIndex | Iterable[SupportsIndex] | None
    unique: bool
    player: str | None
    limit: int | None
    skip_short: bool
    size: int
    side: str | None
    encoding: str | None
    errors: Literal["raise", "warn"]


def read(paths: Path | Iterable[Path], **options: Unpack[ReadOptions]) -> list[Entry]:
    """Read the entries of a file, or of several, in any format that the command line takes.

    Keywords:
        empties: Take each game at this number of empty squares, or at each of several such as
            `range(10, 15)`, in the order of play. By default a game stands for its last position.
        unique: Drop entries that equal an earlier one up to symmetry and colour.
        player: Take only the games of a player whose name has these words, whatever their
            case, accents and order.
        limit: Stop after this many entries.
        skip_short: Pass over a number of `empties` that a game never has, as is the default.
            With False, that is a bad entry.
        size: The board of move lists: 4, 6 or 8.
        side: "black" or "white", to move on boards that state no side.
        encoding: The files' encoding, such as "shift_jis". By default that of a byte-order mark,
            or else UTF-8 or Latin-1.
        errors: "raise" stops at the first bad entry with `BadEntryError`, and "warn" goes on.
    """
    return list(iter_read(paths, **options))


def iter_read(
    paths: Path | Iterable[Path],
    *,
    empties: SupportsIndex | Iterable[SupportsIndex] | None = None,
    unique: bool = False,
    player: str | None = None,
    limit: int | None = None,
    skip_short: bool = True,
    size: int = 8,
    side: str | None = None,
    encoding: str | None = None,
    errors: Literal["raise", "warn"] = "raise",
) -> Iterator[Entry]:
    """As `read`, but yield the entries as they are read, so that memory does not grow."""
    files = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not files:
        raise ValueError("there are no files to read")
    if errors not in ("raise", "warn"):
        raise ValueError("errors must be 'raise' or 'warn'")
    for file in files:
        os.stat(file)  # For the FileNotFoundError that callers expect.
    options = {
        "empties": None if empties is None else _numbers(empties),
        "unique": unique,
        "player": player,
        "limit": limit,
        "skip_short": skip_short,
        "size": size,
        "side": side,
        "encoding": encoding,
    }
    return _stream(_native.Entries(files, options), errors == "raise")


def _numbers(empties: SupportsIndex | Iterable[SupportsIndex]) -> list[int]:
    numbers = []
    for number in map(operator.index, empties if isinstance(empties, Iterable) else [empties]):
        if not 0 <= number <= 64:
            raise ValueError(f"empties must be from 0 to 64, not {number}")
        numbers.append(number)
    return numbers


def _stream(entries: _native.Entries, is_strict: bool) -> Iterator[Entry]:
    while True:
        chunk, notes = entries.next_chunk()
        for note in notes:
            warnings.warn(note, stacklevel=3)
        if not chunk:
            return
        for found in chunk:
            if len(found) == 4:
                number, position, window, origin = found
                yield from_origin(number, position, origin, window)
                continue
            _, message, is_io = found
            if is_io:
                raise OSError(message)
            if is_strict:
                raise BadEntryError(message)
            warnings.warn(message, stacklevel=3)
