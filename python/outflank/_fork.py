"""The hooks that keep the package sound across `fork`."""

from __future__ import annotations

import ctypes
import functools
import importlib
import os
import threading
import weakref
from typing import TYPE_CHECKING

from . import _native
from ._read import iter_read

if TYPE_CHECKING:
    from ._database import Database

_databases: weakref.WeakSet[Database] = weakref.WeakSet()
_has_used_rocksdb = False


def watch(database: Database) -> None:
    """Have any later child let go of `database`."""
    global _has_used_rocksdb
    _has_used_rocksdb = True
    _databases.add(database)


@functools.cache
def _finish_setup() -> None:
    """Do all that is otherwise done at its first use, under a lock that a child could inherit."""
    importlib.import_module("numpy.ma")
    iter_read(os.devnull)
    _native.finish_setup()


def _prepare() -> None:
    if threading.active_count() > 1:
        _finish_setup()


def _leave_databases() -> None:
    for database in _databases:
        database._native.leave_to_parent()
    # After Python has finished, RocksDB's destructors would join threads that only the parent has,
    # and crash. This handler runs before them, and ends the child with its own status.
    if _has_used_rocksdb and hasattr(libc := ctypes.CDLL(None), "on_exit"):
        libc.on_exit(libc._exit, None)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_prepare, after_in_child=_leave_databases)
