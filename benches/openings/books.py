"""How good grown books are, and what a large import needs."""

import csv
import random
import resource
import struct
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from statistics import mean

from command import ONE_THREAD, Record, records, root_mean_square, score

METHODS = ("mcts", "dropout")


def grow(folder: str, method: str, *arguments: object) -> tuple[str, list[str]]:
    """Grows a book, and returns its database and the positions whose moves it has added."""
    database, table = f"{folder}/{method}.db", f"{folder}/{method}.csv"
    (grown,) = records(
        "book", "grow", *arguments, "--method", method, "--db", database, *ONE_THREAD
    )
    print(f"{method}: {grown['expansions']} expansions in {grown['nodes']:.3g} nodes")
    records("book", "export", "--db", database, "--out", table)
    with open(table, newline="", encoding="utf-8") as file:
        rows = csv.DictReader(file)
        return database, [row["position"].lstrip("'") for row in rows if not row["leaf"]]


def show(database: str, boards: Iterable[str]) -> list[Record]:
    return records("book", "show", "-", "--db", database, lines=boards)


def report(name: str, found: list[Record], values: list[float]) -> None:
    misses = [score(record) - value for record, value in zip(found, values, strict=True)]
    stated = root_mean_square(it["estimate"]["error"] for it in found if it["estimate"])
    print(
        f"{name}: {len(misses)} positions, mean miss {mean(map(abs, misses)):.2f},"
        f" true error {root_mean_square(misses):.2f}, stated error {stated:.2f}"
    )


def six(root: str, seconds: int, depth: int) -> None:
    """Compares both methods' books from the 6x6 position `root` with exact values."""
    with tempfile.TemporaryDirectory() as folder:
        limits = ("--size", 6, "--time", f"{seconds}s", "--depth", depth)
        books = [grow(folder, method, root, *limits) for method in METHODS]
        shared = sorted(set(books[0][1]) & set(books[1][1]))
        boards = random.Random(0).sample(shared, min(len(shared), 60))
        values = [score(it) for it in records("solve", "-", "--threads", 1, lines=boards)]
        for method, (database, _) in zip(METHODS, books, strict=True):
            report(method, show(database, boards), [*values])


def eight(table: str, seconds: int, depth: int) -> None:
    """Compares both methods' books from the start, and `analyze`, with the estimates of `table`."""
    with tempfile.TemporaryDirectory() as folder:
        records("book", "import", table, "--db", f"{folder}/judge.db")
        limits = ("--time", f"{seconds}s", "--depth", depth)
        books = [grow(folder, method, "start", *limits) for method in METHODS]
        shared = sorted(set(books[0][1]) & set(books[1][1]))
        judged = [it for it in show(f"{folder}/judge.db", shared) if it["estimate"]]
        boards, values = [it["position"] for it in judged], [float(score(it)) for it in judged]
        for method, (database, _) in zip(METHODS, books, strict=True):
            report(method, show(database, boards), values)
        each = f"{1000 * seconds // len(boards)}ms"
        found = records("analyze", "-", "--time", each, *ONE_THREAD, lines=boards)
        report(f"analyze --time {each}", found, values)


def large(count: int) -> None:
    """Imports an Egaroucid book of `count` random boards."""
    bits, centre = random.Random(0).getrandbits, 0x18_1800_0000
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "large").open("wb") as file:
            file.write(b"DICUORAGE" + struct.pack("<Bi", 3, count))
            for _ in range(count):
                discs, mover = bits(64) | centre, bits(64)
                board = (discs & mover, discs & ~mover)
                file.write(struct.pack("<QQbbIbBb", *board, bits(5) - 16, 21, 0, -126, 125, -1))
        started = time.monotonic()
        (book,) = records("book", "import", f"{folder}/large", "--db", f"{folder}/db")
        seconds, usage = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        stored = sum(path.stat().st_size for path in Path(folder, "db").iterdir())
        print(
            f"{book['positions']} positions in {seconds:.0f} s ({usage.ru_utime:.0f} s of CPU),"
            f" {usage.ru_maxrss >> 10} MiB of memory, {stored / count:.1f} bytes each"
        )
