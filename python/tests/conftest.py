import os
import random
import re
import signal
import struct
import subprocess
import threading
from contextlib import ExitStack

import pytest

from outflank import PASS, Position

TOKEN = "0123456789abcdef0123456789abcdef"


@pytest.fixture
def board():
    """FFO test position 1: +18 by g8."""
    return "--XXXXX--OOOXX-O-OOOXXOX-OXOXOXXOXXXOXXX--XOXOXX-XXXOOO--OOOOO-- X"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith("OUTFLANK_") or name == "RUST_LOG":
            monkeypatch.delenv(name)
    return tmp_path


@pytest.fixture
def games(folder):
    """A WTHOR file of eight random games and one that stops early, with its names beside it."""
    rng = random.Random(1)

    def header(games, names):
        return struct.pack("<4BIHH4B", 20, 24, 1, 2, games, names, 2024, 8, 0, 24, 0)

    def game(number, until):
        position, codes = Position(), []
        while position.empties > until and not position.is_over:
            action = rng.choice(position.legal_actions())
            position = position.play(action)
            codes += [] if action == PASS else [10 * (action // 8) + action % 8 + 11]
        return struct.pack("<3H2B60s", 0, number % 2, 1 - number % 2, 32, 32, bytes(codes))

    records = [game(number, until=0 if number < 8 else 40) for number in range(9)]
    (folder / "WTH.JOU").write_bytes(header(0, 2) + struct.pack("20s20s", b"Lee Ann", b"Ito Bo"))
    (folder / "WTH.TRN").write_bytes(header(0, 1) + struct.pack("26s", b"Cup"))
    (folder / "games.wtb").write_bytes(header(9, 0) + b"".join(records))
    return folder / "games.wtb"


@pytest.fixture
def ctrl_c_soon():
    """Has another thread send SIGINT in a moment, even in a background job that ignores it."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start
    signal.signal(signal.SIGINT, inherited)


@pytest.fixture
def command():
    """Runs the `outflank` command, and returns its output."""
    return lambda *arguments: subprocess.check_output([os.environ["OUTFLANK"], *arguments])


@pytest.fixture
def cluster():
    """The address and the token of a coordinator that has one worker."""
    with ExitStack() as stack:

        def start(*arguments):
            process = subprocess.Popen(
                [os.environ["OUTFLANK"], *arguments],
                env={**os.environ, "OUTFLANK_TOKEN": TOKEN},
                stderr=subprocess.PIPE,
                text=True,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        log = start("coordinator", "--db", "cluster.db", "--listen", "127.0.0.1:0").stderr
        address = next(
            found[1] for line in log if (found := re.search(r"listening on (\S+)", line))
        )
        start("worker", "--coordinator", address, "--threads", "1", "--hash", "16MiB")
        yield address, TOKEN
