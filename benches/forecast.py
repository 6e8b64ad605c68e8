"""Compares what `plan` predicted with what proofs took, and plots one against the other."""

import argparse
import json
from pathlib import Path
from statistics import median
from typing import NamedTuple

from matplotlib.figure import Figure


class Claim(NamedTuple):
    """The predicted nodes of one proof, the ends of their interval, and the real nodes."""

    predicted: float
    low: float
    high: float
    real: float


def read_claims(planned: Path, proved: Path) -> list[Claim]:
    """Pairs the JSON records of `plan` with those of the settled entries of `solve` or `prove`."""
    plans, results = (
        [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        for path in (planned, proved)
    )
    real = {it["position"]: it["nodes"] for it in results if it["settled"] and it["nodes"]}
    return [
        Claim(it["nodes"], it["nodes_low"], it["nodes_high"], real[it["position"]])
        for it in plans
        if it["position"] in real
    ]


def summary(claims: list[Claim]) -> str:
    close = sum(1 / 3 <= it.predicted / it.real <= 3 for it in claims)
    inside = sum(it.low <= it.real <= it.high for it in claims)
    width = median(it.high / it.low for it in claims)
    total = sum(it.predicted for it in claims) / sum(it.real for it in claims)
    return (
        f"{len(claims)} claims, {close} within a factor of 3, {inside} inside intervals"
        f" whose ends are typically {width:.1f} times apart; the total is {total:.2f} of the real"
    )


def plot(sets: dict[str, list[Claim]]) -> Figure:
    figure = Figure(figsize=(6, 5), layout="constrained")
    axes = figure.subplots()
    costs = [it.real for claims in sets.values() for it in claims]
    ends = [min(costs) / 2, max(costs) * 2]
    band = [[end * factor for end in ends] for factor in (1 / 3, 3)]
    axes.fill_between(ends, band[0], band[1], color="0.92", label="within a factor of 3")
    axes.plot(ends, ends, color="0.5", linewidth=0.8)
    for name, claims in sets.items():
        real, predicted = [it.real for it in claims], [it.predicted for it in claims]
        dots = axes.plot(real, predicted, "o", markersize=4, label=name)[0]
        lows, highs = [it.low for it in claims], [it.high for it in claims]
        axes.vlines(real, lows, highs, color=dots.get_color(), alpha=0.25)
    axes.set(xscale="log", yscale="log", xlim=ends)
    axes.set(xlabel="real nodes", ylabel="predicted nodes, with their interval")
    axes.legend(frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--set", nargs=3, action="append", required=True, metavar=("NAME", "PLANNED", "PROVED")
    )
    parser.add_argument("--plot", type=Path, help="the picture to write, such as forecast.png")
    arguments = parser.parse_args()
    sets = {name: read_claims(Path(plans), Path(results)) for name, plans, results in arguments.set}
    for name, claims in sets.items():
        print(f"{name}: {summary(claims)}")
    if arguments.plot:
        plot(sets).savefig(arguments.plot, dpi=110)


if __name__ == "__main__":
    main()
