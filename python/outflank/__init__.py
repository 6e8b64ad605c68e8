"""An exact Othello solver: perfect-play values for one position or millions.

    >>> import outflank
    >>> outflank.solve("start", size=4).value
    -10

A score is the final disc difference for the side to move, with empty squares going to the winner.
Every number here is proven. Where a value is not, it is None or masked, and never an estimate.
"""

from ._client import Client, Job, Progress
from ._database import Database
from ._entries import BadEntryError, Entry, Source
from ._native import VERSION, OutflankError, Position
from ._read import iter_read, read
from ._results import PASS, Result, Results
from ._solve import solve

__version__ = VERSION

__all__ = [
    "PASS",
    "BadEntryError",
    "Client",
    "Database",
    "Entry",
    "Job",
    "OutflankError",
    "Position",
    "Progress",
    "Result",
    "Results",
    "Source",
    "iter_read",
    "read",
    "solve",
]
