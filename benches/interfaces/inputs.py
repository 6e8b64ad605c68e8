"""The inputs: lists of positions, a real proof's database, and a large one with made-up bounds."""

import csv
import io
import json
import random
import shlex
import shutil
import subprocess
from pathlib import Path

from running import ENVIRONMENT

LIST = 100_000
LARGE = 3_000_000
GAMES = 34_000
CLAIMS = 500


def prepare(folder: Path, outflank: str, library: str) -> dict[str, int]:
    """Makes the files unless `folder` has them, and returns the counts that are not fixed."""
    done = folder / "counts.json"
    if not done.exists():
        (folder / "rows").mkdir(parents=True)
        done.write_text(json.dumps(make(folder, outflank, library)))
    return dict(json.loads(done.read_text()))


def make(folder: Path, outflank: str, library: str) -> dict[str, int]:
    def run(arguments: str, program: str = outflank) -> str:
        command = [program, *shlex.split(arguments)]
        variables = {**ENVIRONMENT, "RUST_LOG": "warn"}
        return subprocess.check_output(command, cwd=folder, env=variables, text=True)

    def write(name: str, lines: list[str]) -> None:
        (folder / name).write_text("".join(f"{line}\n" for line in lines))

    def boards(empties: str, count: int) -> list[str]:
        asked = f"solve games.txt --empties {empties} --skip-short --limit {count} --at-least -64"
        return [json.loads(line)["position"] for line in run(f"{asked} --json").splitlines()]

    games = run(f"games {GAMES}", library).splitlines()
    write("games.txt", games)
    write("game.txt", games[:1])
    write("some-games.txt", games[:20])
    endings = boards("4-6", LIST)
    write("endings.txt", endings)
    write("ending.txt", endings[:1])
    write("few-endings.txt", endings[:2000])
    write("middle.txt", boards("24", 1))

    # Short units make a proof with many positions for little search.
    claims = boards("24", CLAIMS)
    write("claims.txt", claims)
    write("claim.txt", claims[:1])
    run("prove claims.txt --wld --unit-time 1ms --workers 1 --db loose.db")
    shutil.copytree(folder / "loose.db", folder / "proof.db")
    run("db compact --db proof.db")
    run("db export --db proof.db --out proof.csv")
    rows = csv.DictReader(io.StringIO((folder / "proof.csv").read_text()))
    stored = [row["position"].lstrip("'") for row in rows]
    rng = random.Random(1)
    write("stored.txt", rng.choices(stored, k=LIST))
    write("one.txt", stored[-1:])
    written = json.loads(run("certificate claims.txt --wld --db proof.db --out proof.cert --json"))

    run(f"rows {LARGE} rows", library)
    files = " ".join(f"rows/{path.name}" for path in sorted((folder / "rows").glob("*.zst")))
    run(f"db import {files} --db large.db")
    write("sample.txt", rng.sample((folder / "rows/sample.txt").read_text().splitlines(), LIST))
    run("book import games.txt --db book.db")
    return {"positions": len(stored), "leaves": written["leaves"]}
