"""Whether estimates lean, whether their errors are true, and whether reviews and puzzles are right."""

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


def losing(games: str, count: int) -> None:
    """Reviews `count` games quickly, and solves each losing move that is marked proven."""
    quick = ("--limit", count, "--exact", 20, "--time", "6ms")
    reviewed = [game for game in records("review", games, *quick, *ONE_THREAD) if game["result"]]
    named = proven = right = 0
    for game in reviewed:
        turn, loser = game["turning_point"], "O" if game["result"] > 0 else "X"
        named += bool(turn) and turn["side"] == loser
        if not turn or not turn["proven"]:
            continue
        steps = game["moves"][turn["index"] :]
        here, *later = [step["position"] for step in steps if step["side"] == loser]
        [solved] = records("solve", "-", "--wld", "--all-moves", *ONE_THREAD, lines=[here])
        holding = {move["move"] for move in solved["moves"] if move["lower"] >= 0}
        rest = records("solve", "-", "--wld", *ONE_THREAD, lines=later) if later else []
        is_lost = turn["move"] not in holding and all(record["upper"] < 0 for record in rest)
        proven, right = proven + 1, right + (is_lost and turn["better"] in holding)
    print(f"{named} of {len(reviewed)} decisive games name the loser's move")
    print(f"{right} of the {proven} that are marked proven are borne out")


def puzzles(games: str, empties: str) -> None:
    """Compares the solutions of each puzzle of `games` with those that solving every move gives."""
    found = records("puzzles", games, "--empties", empties, *ONE_THREAD)
    boards = [puzzle["position"] for puzzle in found]
    solved = records("solve", "-", "--all-moves", *ONE_THREAD, lines=boards)
    right = 0
    for puzzle, record in zip(found, solved, strict=True):
        least = min(record["value"], 2)
        keeping = {move["move"] for move in record["moves"] if move["lower"] >= least}
        is_thrown = least >= 0 and puzzle["played"] not in keeping
        right += is_thrown and keeping == set(puzzle["solutions"]) and puzzle["move"] in keeping
    print(f"{right} of {len(found)} puzzles have exactly the solutions that solving gives")
