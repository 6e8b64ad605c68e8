"""Positions with where they came from."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ._native import Position

if TYPE_CHECKING:
    from ._native import _Origin

SOURCE_FIELDS = ("file", "line", "game", "black", "white", "event", "date")


class Source(dict[str, Any]):
    """Where an entry came from, as in the `source` of the command line's records.

    Its keys are those of `file`, `line`, `game`, `black`, `white`, `event` and `date` that are
    known. Each is also an attribute, which is None if it is not known.
    """

    def __getattr__(self, name: str) -> Any:
        if name not in SOURCE_FIELDS:
            raise AttributeError(f"a source has no {name!r}")
        return self.get(name)


@dataclass(frozen=True, slots=True)
class Entry:
    """A position of the input. It can be passed wherever a position can."""

    id: int
    """Its place in the input, from 1. Entries that were passed over count too."""
    position: Position
    source: Source = field(default_factory=Source, hash=False)
    columns: dict[str, str] = field(default_factory=dict, hash=False)
    """The other cells of its row, if it is from a table."""
    window: tuple[int, int] | None = None
    """The `alpha` and `beta` of its row, which are then its goal."""


class BadEntryError(ValueError):
    """An entry of a file is wrong or ambiguous. The message has its file, line and cause."""


def from_origin(
    number: int, position: Position, origin: _Origin, window: tuple[int, int] | None = None
) -> Entry:
    """The entry that the native module describes."""
    fields = zip(SOURCE_FIELDS, origin[0], strict=True)
    source = Source((name, value) for name, value in fields if value is not None)
    return Entry(number, position, source, dict(origin[1]), window)


def to_origin(item: object) -> _Origin:
    """Where `item` came from, for the native module."""
    if not isinstance(item, Entry):
        return (None,) * len(SOURCE_FIELDS), []
    return tuple(item.source.get(name) for name in SOURCE_FIELDS), list(item.columns.items())
