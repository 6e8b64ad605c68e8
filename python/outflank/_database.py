"""Proven bounds on disk."""

from __future__ import annotations

import os
import warnings
import weakref
from typing import TYPE_CHECKING, overload

from . import _fork, _native
from ._questions import Many, One, Question, answer, listed, question, require_full
from ._results import Result, Results
from ._solve import SolveOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Database:
    """The database that the `outflank` command reads and writes. It needs the full wheel.

    By default it is opened to read, as it is at that moment, which is safe beside a writer on the
    same host. With `write` it is created if it is missing, and this is its only writer until it is
    closed. A database is a context manager. A forked child can read through it, but not write.

    `path` may be a certificate, to read. Its structure is checked, but its leaves are vouched for
    and not re-solved, so it gives a warning and its results are marked as `imported`.
    """

    def __init__(self, path: str | os.PathLike[str], *, write: bool = False) -> None:
        require_full("Database")
        self._native = _native.Database(path, write)
        self._is_writable = write
        # RocksDB must be closed before the interpreter exits.
        self._close = weakref.finalize(self, self._native.close)
        _fork.watch(self)
        if os.path.isfile(path):
            caveat = "its leaves are vouched for and not re-solved; `outflank verify` solves them"
            warnings.warn(f"{os.fspath(path)} is a certificate: {caveat}", stacklevel=2)

    @overload
    def query(self, positions: One, *, line: bool = ..., size: int = ...) -> Result: ...  # type: ignore[overload-overlap]
    @overload
    def query(self, positions: Many, *, line: bool = ..., size: int = ...) -> Results: ...
    def query(
        self, positions: One | Many, *, line: bool = False, size: int = 8
    ) -> Result | Results:
        """Return what is proven about the positions and each of their moves, without a search."""
        items = listed(positions)
        packed = self._native.query(items, question(line=line, size=size)[0])
        return answer(positions, items, packed, all_moves=True)

    @overload
    def solve(self, positions: One, **options: Unpack[SolveOptions]) -> Result: ...  # type: ignore[overload-overlap]
    @overload
    def solve(self, positions: Many, **options: Unpack[SolveOptions]) -> Results: ...
    def solve(
        self,
        positions: One | Many,
        *,
        threads: int | None = None,
        hash_bytes: int | None = None,
        **options: Unpack[Question],
    ) -> Result | Results:
        """As `outflank.solve`, but search only for what is not known, and store what is proved."""
        if not self._is_writable:
            raise ValueError("the database is open only to read; open it with write=True")
        ask, limits = question(**options)
        items = listed(positions)
        packed = self._native.solve(items, ask, limits, (threads, hash_bytes))
        return answer(positions, items, packed, all_moves=ask[2])

    def close(self) -> None:
        """Let go of the database, so that another process can write it."""
        self._close()

    def __enter__(self) -> Database:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
