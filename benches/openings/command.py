"""Running the binary under test, which the variable OUTFLANK names."""

import json
import os
import subprocess
from collections.abc import Iterable
from typing import Any

BINARY = os.environ.get("OUTFLANK", "outflank")
ONE_THREAD = ("--threads", "1", "--hash", "64MiB")

Record = dict[str, Any]


def records(*arguments: object, lines: Iterable[str] = ()) -> list[Record]:
    """The records of a command, which is given `lines` as standard input."""
    done = subprocess.run(
        [BINARY, *map(str, arguments), "--json"],
        input="".join(f"{line}\n" for line in lines),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def score(record: Record) -> int:
    """The value of a result record, or else its estimate."""
    value = record["value"]
    return int(record["estimate"]["score"] if value is None else value)


def root_mean_square(numbers: Iterable[float]) -> float:
    squares = [number**2 for number in numbers]
    return float((sum(squares) / len(squares)) ** 0.5)
