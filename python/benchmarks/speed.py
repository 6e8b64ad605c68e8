"""Time the package beside the command line: `python speed.py BINARY`.

Build both with the same Cargo profile. The two take turns, and each figure is the best of three.
Each run has a process of its own, so that its table is cold.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import outflank

BATCH = """
import sys, time, outflank
boards = open(sys.argv[1]).read().splitlines()
started = time.perf_counter()
results = outflank.solve(boards)
assert results.value.count() == len(boards)
print(time.perf_counter() - started)
"""


def positions(count: int, empties: int) -> list[outflank.Position]:
    """Distinct positions of random games, of which a hundred share each opening."""
    rng = random.Random(empties)

    def play_on(position: outflank.Position, until: int) -> outflank.Position:
        while position.empties > until and not position.is_over:
            position = position.play(rng.choice(position.legal_actions()))
        return position

    found: dict[outflank.Position, None] = {}
    while len(found) < count:
        opening = play_on(outflank.Position(), empties + 8)
        ends = (play_on(opening, empties) for _ in range(100))
        found.update((end, None) for end in ends if not end.is_over)
    return list(found)[:count]


def command_line(binary: str, path: Path) -> float:
    """The seconds that the command takes, from its start to its last record."""
    started = time.perf_counter()
    subprocess.run([binary, "solve", path, "--json"], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def package(path: Path) -> float:
    """The seconds that one call takes, from a list of strings to the values."""
    return float(subprocess.check_output([sys.executable, "-c", BATCH, path]))


def main() -> None:
    """Print the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the outflank command")
    parser.add_argument("--count", type=int, default=100_000, help="positions in the batch")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "boards.txt")
        path.write_text("".join(f"{board}\n" for board in positions(arguments.count, 10)))
        turns = [(command_line(arguments.binary, path), package(path)) for _ in range(3)]
    theirs, ours = map(min, zip(*turns, strict=True))
    print(f"{arguments.count:,} positions of 10 empties: the command line {theirs:.2f} s,", end=" ")
    print(f"Python {ours:.2f} s, ratio {ours / theirs:.2f}")

    small = positions(10_000, 4)
    best = min(timeit.repeat(lambda: [outflank.solve(p).value for p in small], number=1, repeat=3))
    print(f"one call at 4 empties: {best / len(small) * 1e6:.1f} microseconds")


if __name__ == "__main__":
    main()
