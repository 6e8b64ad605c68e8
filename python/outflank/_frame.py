"""Results as a pandas table. pandas is optional, so this is imported only when it is needed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ._entries import SOURCE_FIELDS

if TYPE_CHECKING:
    from ._results import Results


def frame(results: Results) -> pd.DataFrame:
    """The table of `Results.to_pandas`."""
    value, entries = results.value, results.entries
    columns: dict[str, Any] = {
        "id": [entry.id for entry in entries] if entries else np.arange(1, len(results) + 1),
        "position": [str(position) for position in results.positions],
        "mover": results.bitboards[:, 0],
        "opponent": results.bitboards[:, 1],
        "empties": np.array([position.empties for position in results.positions], np.int8),
        "lower": results.lower,
        "upper": results.upper,
        "value": pd.arrays.IntegerArray(value.data, np.ma.getmaskarray(value)),
        "move": results.move,
        "settled": results.settled,
        "imported": results.imported,
        "nodes": results.nodes,
        "seconds": results.seconds,
    }
    if any(line is not None for line in results.line):
        columns["line"] = results.line
    if results.moves is not None:
        columns["move_values"] = list(np.ma.filled(results.moves.astype(np.float32), np.nan))
    if entries:
        for name in SOURCE_FIELDS:
            kind = pd.Int64Dtype() if name in ("line", "game") else pd.StringDtype()
            cells = [entry.source.get(name) for entry in entries]
            columns[f"source.{name}"] = pd.Series(cells, dtype=kind)
        for name in dict.fromkeys(name for entry in entries for name in entry.columns):
            columns[f"columns.{name}"] = [entry.columns.get(name) for entry in entries]
    return pd.DataFrame(columns)
