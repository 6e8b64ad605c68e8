"""The measurements in the analysis, books and runbook pages: python3 benches/openings COMMAND"""

import argparse
import inspect
from collections.abc import Callable

import books
import estimates
import levels

COMMANDS: tuple[Callable[..., None], ...] = (
    estimates.errors,
    estimates.leans,
    estimates.reviews,
    estimates.losing,
    estimates.puzzles,
    levels.ladder,
    levels.against,
    levels.proof,
    books.six,
    books.eight,
    books.large,
)

parser = argparse.ArgumentParser(description=__doc__)
choices = parser.add_subparsers(required=True)
for function in COMMANDS:
    choice = choices.add_parser(function.__name__, help=function.__doc__)
    choice.set_defaults(function=function)
    for parameter in inspect.signature(function).parameters.values():
        choice.add_argument(parameter.name, type=parameter.annotation)
arguments = vars(parser.parse_args())
arguments.pop("function")(**arguments)
