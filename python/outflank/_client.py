"""Having a cluster prove positions."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, overload

from . import _native
from ._entries import from_origin, to_origin
from ._questions import Many, One, Question, answer, listed, question, require_full
from ._results import Result, Results

if TYPE_CHECKING:
    from typing_extensions import Unpack

_YES = ("1", "y", "yes", "t", "true", "on")


@dataclass(frozen=True)
class Progress:
    """How far a job has come."""

    state: str
    """One of "running", "paused", "done", "cancelled" and "failed"."""
    entries: int
    answered: int
    nodes: int


class Job:
    """A list of questions on a coordinator. It goes on whether or not this process does."""

    id: int
    """Its number, for `Client.job` and for the `outflank jobs` command."""

    def __init__(self, client: _native.Client, number: int) -> None:
        self._client = client
        self.id = number

    def wait(self) -> Results:
        """Return the results once every position is answered, or the budget is spent.

        It outlasts restarts of the coordinator, and raises `OutflankError` if the job is
        cancelled. Ctrl-C stops the wait, and not the job.
        """
        return self._results(wait=True)

    def results(self) -> Results:
        """Return the results as they stand, with the bounds so far where they are not settled."""
        return self._results(wait=False)

    def progress(self) -> Progress:
        """Return the job's state and counts."""
        return Progress(*self._client.progress(self.id))

    def cancel(self) -> None:
        """Stop the job for good. What it has proved stays in the database."""
        self._client.cancel(self.id)

    def _results(self, wait: bool) -> Results:
        packed, origins = self._client.results(self.id, wait)
        results = Results(packed)
        pairs = enumerate(zip(results.positions, origins, strict=True), 1)
        results.entries = [from_origin(number, *pair) for number, pair in pairs]
        return results

    def __repr__(self) -> str:
        return f"<Job {self.id}>"


class Client:
    """A client of the coordinator at `address`, which needs the full wheel.

    `address` is "host:port", a URL or an invitation. `token` is by default the variable
    OUTFLANK_TOKEN, and is all that encryption needs. With certificates of your own, `tls_ca` is the
    authority to trust, and `tls_cert` and `tls_key` are what to show, all as PEM files. `insecure`
    allows clear text to another machine, as OUTFLANK_INSECURE=1 does. A coordinator that cannot be
    reached for a few seconds raises `ConnectionError`, and one that refuses `OutflankError`.
    """

    def __init__(
        self,
        address: str,
        token: str | None = None,
        *,
        tls_ca: str | os.PathLike[str] | None = None,
        tls_cert: str | os.PathLike[str] | None = None,
        tls_key: str | os.PathLike[str] | None = None,
        insecure: bool | None = None,
    ) -> None:
        require_full("Client")
        if (tls_cert is None) != (tls_key is None):
            raise ValueError("give both tls_cert and tls_key, or neither")
        identity = None if tls_cert is None or tls_key is None else (tls_cert, tls_key)
        token = os.environ.get("OUTFLANK_TOKEN") if token is None else token
        if insecure is None:
            insecure = os.environ.get("OUTFLANK_INSECURE", "").lower() in _YES
        self._native = _native.Client(address, token, tls_ca, identity, insecure)

    def submit(
        self, positions: One | Many, *, priority: int = 0, **options: Unpack[Question]
    ) -> Job:
        """Queue a job. Those of higher `priority` get workers first.

        The positions and the other keywords are those of `outflank.solve`, less `threads` and
        `hash_bytes`. An `Entry` keeps its `source` and `columns` in the job's results.
        """
        ask, limits = question(**options)
        items = listed(positions)
        origins = [to_origin(item) for item in items] if isinstance(items, list) else []
        return self.job(self._native.submit(items, ask, limits, origins, priority))

    def job(self, number: int) -> Job:
        """Return the job with this number, whoever submitted it."""
        return Job(self._native, number)

    @overload
    def query(self, positions: One, *, line: bool = ..., size: int = ...) -> Result: ...  # type: ignore[overload-overlap]
    @overload
    def query(self, positions: Many, *, line: bool = ..., size: int = ...) -> Results: ...
    def query(
        self, positions: One | Many, *, line: bool = False, size: int = 8
    ) -> Result | Results:
        """As `Database.query`, from the coordinator's database."""
        items = listed(positions)
        packed = self._native.query(items, question(line=line, size=size)[0])
        return answer(positions, items, packed, all_moves=True)
