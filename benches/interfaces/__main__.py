"""Time every feature by every interface: `python3 benches/interfaces [--quick] [--beside BINARY]`.

Each run is a process of its own, with a server of its own if it needs one, so every figure includes
start-up. It builds the command and `benches/library.rs` in the release profile. The rows for Python
need the package, in the interpreter that runs this.
"""

import argparse
import importlib.util
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import cases
import inputs
from running import Programs, Time, measure

ROOT = Path(__file__).resolve().parents[2]


def build() -> dict[str, str]:
    """The paths of the command and of the library's driver, by their targets' names."""
    targets = ["--bin", "outflank", "--bench", "library"]
    flags = ["--locked", "--release", "--message-format=json-render-diagnostics"]
    lines = subprocess.check_output([ROOT / "scripts/cargo", "build", *flags, *targets], cwd=ROOT)
    built = (json.loads(line) for line in lines.splitlines())
    return {it["target"]["name"]: it["executable"] for it in built if it.get("executable")}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only large lists, in a few minutes")
    parser.add_argument("--beside", type=Path, help="another outflank, which takes turns with this")
    parser.add_argument("--only", default="", help="only the rows that match this pattern")
    parser.add_argument("--runs", type=int, default=3, help="each figure is the least of so many")
    parser.add_argument("--folder", type=Path, help="keep the inputs here for the next time")
    programs = ("OUTFLANK", "LIBRARY")
    parser.add_argument("--built", nargs=2, type=Path, metavar=programs, help="build nothing")
    return parser.parse_args()


def main() -> None:
    """Print the table, in Markdown."""
    arguments = parse_arguments()
    if arguments.built:
        outflank, library = (str(path.resolve()) for path in arguments.built)
    else:
        built = build()
        outflank, library = built["outflank"], built["library"]
    ours = Programs(outflank, library, sys.executable)
    theirs = Programs(str(arguments.beside.resolve())) if arguments.beside else None
    has_package = importlib.util.find_spec("outflank") is not None
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.folder or Path(scratch)).resolve()
        # The older program makes the databases, since the newer can read them.
        counts = inputs.prepare(folder, (theirs or ours).outflank, library)
        print("| Work | Items | Seconds | CPU | The other's CPU | Speed-up | Limit | Over it |")
        print("| --- " * 8 + "|")
        times: dict[str, Time] = {}
        for case in cases.every(counts):
            if not re.search(arguments.only, case.name) or (arguments.quick and not case.is_quick):
                continue
            if case.needs == "python" and not has_package:
                print(f"| {case.name} | the package is not installed |")
                continue
            rival = theirs if case.needs == "outflank" else None
            pair = [ours, rival] if rival else [ours]
            turns = [[measure(case, it, folder) for it in pair] for _ in range(arguments.runs)]
            best, *other = (Time.least(runs) for runs in zip(*turns, strict=True))
            times[case.name] = best
            cells = [case.name, f"{case.items:,}", f"{best.wall:.3f}", f"{best.cpu:.3f}"]
            cells += (
                [f"{other[0].cpu:.3f}", f"{other[0].cpu / best.cpu:.1f}"] if other else ["", ""]
            )
            limit = times.get(case.limit)
            cells += [case.limit, f"{best.cpu / limit.cpu:.1f}" if limit else ""]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
