"""Plots Outflank's time against a peer's, from the JSON of `outflank bench --peer`."""

import argparse
import json
from pathlib import Path

from matplotlib.figure import Figure


def read_times(path: Path) -> list[tuple[float, float]]:
    """The peer's seconds and Outflank's, for each position that took the peer any time."""
    records = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    times = [(it["peer"]["seconds"], it["seconds"]) for it in records if "position" in it]
    return [pair for pair in times if pair[0] > 0]


def plot(sets: dict[str, list[tuple[float, float]]]) -> Figure:
    figure = Figure(figsize=(6, 5), layout="constrained")
    axes = figure.subplots()
    peers = [peer for times in sets.values() for peer, _ in times]
    ends = [min(peers) / 2, max(peers) * 2]
    for share, style, label in ((1, "-", "the same time"), (1 / 3, ":", "a third of the time")):
        axes.plot(ends, [end * share for end in ends], style, color="0.5", label=label)
    for name, times in sets.items():
        axes.plot(*zip(*times, strict=True), "o", markersize=4, label=name)
    axes.set(xscale="log", yscale="log", xlim=ends)
    axes.set(xlabel="Edax-AVX's seconds", ylabel="Outflank's seconds")
    axes.legend(frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", nargs=2, action="append", required=True, metavar=("NAME", "JSON"))
    parser.add_argument("--plot", type=Path, required=True, help="the picture to write")
    arguments = parser.parse_args()
    sets = {name: read_times(Path(path)) for name, path in arguments.set}
    plot(sets).savefig(arguments.plot, dpi=110)


if __name__ == "__main__":
    main()
