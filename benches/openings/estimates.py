"""Whether estimates lean, whether their errors are true, and whether reviews' mistakes are real."""

import csv
import random
from collections import defaultdict
from statistics import mean

from command import ONE_THREAD, Record, records, root_mean_square, score


def analyze(boards: list[str], depth: int) -> list[Record]:
    return records("analyze", "-", "--depth", depth, *ONE_THREAD, lines=boards)


def read_values(table: str) -> dict[str, float]:
    """The column `value` or `estimate` of a table, by its column `position`."""
    with open(table, newline="", encoding="utf-8") as file:
        rows = csv.DictReader(file)
        return {row["position"]: float(row.get("value") or row["estimate"]) for row in rows}


def errors(table: str, count: int) -> None:
    """Compares searches of `count` positions of `table` with its values."""
    values = read_values(table)
    boards = random.Random(0).sample(sorted(values), count)
    print("depth  lean  true error  stated error  within one stated error")
    for depth in (2, 5, 8, 11):
        pairs = [
            (score(record) - values[board], record["estimate"]["error"])
            for board, record in zip(boards, analyze(boards, depth), strict=True)
            if record["estimate"]
        ]
        lean = mean(miss for miss, _ in pairs)
        true, stated = (root_mean_square(column) for column in zip(*pairs, strict=True))
        within = mean(abs(miss) <= error for miss, error in pairs)
        print(f"{depth:5} {lean:+5.1f} {true:11.1f} {stated:13.1f} {within:24.0%}")


def leans(games: str, count: int) -> None:
    """Prints the lean that is left: half of what an even depth scores above the odd ones beside it."""
    chosen = ("--empties", "18,24,30,36,42,48,54", "--skip-short", "--limit", 7 * count)
    found = records("analyze", games, *chosen, "--depth", 1, *ONE_THREAD)
    boards = [record["position"] for record in found]
    gaps = defaultdict(list)
    for odd, even, next_odd in zip(*(analyze(boards, it) for it in (5, 6, 7)), strict=True):
        gaps[even["empties"] - 6].append(score(even) - (score(odd) + score(next_odd)) / 2)
    print("empties at the leaves  lean")
    for empties, gap in sorted(gaps.items()):
        print(f"{empties:21} {mean(gap) / 2:+5.1f}")


def reviews(games: str, count: int) -> None:
    """Solves the mistakes that quick reviews of `count` games estimate at 17 to 24 empties."""
    part = ("--empties", 24, "--skip-short", "--limit", count)
    reviewed = records("review", games, *part, "--exact", 16, "--time", "20ms", *ONE_THREAD)
    claims = []
    for game in reviewed:
        for step, after in zip(game["moves"], [*game["moves"][1:], game["end"]], strict=True):
            if step["estimated_loss"] and step["empties"] >= 17:
                claims += [step["position"], after["position"]]
    values = [record["value"] for record in records("solve", "-", *ONE_THREAD, lines=claims)]
    real = sum(before > -after for before, after in zip(values[::2], values[1::2], strict=True))
    print(f"{real} of {len(claims) // 2} estimated mistakes in {len(reviewed)} games are real")
