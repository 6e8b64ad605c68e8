"""The examples of docs/python.md."""

import re
from pathlib import Path

import pytest

MANUAL = (Path(__file__).parents[2] / "docs" / "python.md").read_text()


def run(text, names):
    examples = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    for example in examples:
        exec(example, names)
    return len(examples)


def test_the_examples_of_the_solver_and_the_readers(games):
    assert run(MANUAL.partition("## A database and a cluster")[0], {}) >= 4


@pytest.mark.full
def test_all_the_examples(games, cluster):
    address, token = cluster
    assert run(MANUAL, {"address": address, "token": token}) >= 6
