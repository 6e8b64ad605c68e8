"""Running one case, and taking its time."""

import http.client
import os
import re
import shlex
import shutil
import subprocess
import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith("OUTFLANK_")},
    "RUST_LOG": "info",
    "OUTFLANK_THREADS": "1",
    "OUTFLANK_HASH": "64MiB",
}


@dataclass(frozen=True)
class Programs:
    outflank: str
    library: str = ""
    python: str = ""


@dataclass(frozen=True)
class Case:
    name: str
    items: int
    command: str
    """A command line, or `GET PATH`, or `POST PATH FILE`. `{address}` is that of the first server."""
    limit: str = ""
    """The name of an earlier case that does only what this one cannot avoid."""
    servers: tuple[str, ...] = ()
    copy: str = ""
    """A database of which the case gets a copy, as `scratch/db`."""
    variables: dict[str, str] = field(default_factory=dict)
    is_quick: bool = False
    is_new: bool = False
    """Whether older releases lack it."""

    @property
    def needs(self) -> str:
        program = self.command.split()[0]
        if program in ("library", "python"):
            return program
        return "this release" if self.is_new else "outflank"


@dataclass(frozen=True)
class Time:
    wall: float
    cpu: float

    @staticmethod
    def least(times: Iterable["Time"]) -> "Time":
        walls, cpus = zip(*((it.wall, it.cpu) for it in times), strict=True)
        return Time(min(walls), min(cpus))


def request(address: str, words: list[str], folder: Path) -> None:
    method, path, *file = words
    connection = http.client.HTTPConnection(address)
    connection.request(method, path, (folder / file[0]).read_bytes() if file else None)
    reply = connection.getresponse()
    body = reply.read()
    if reply.status != 200 or b'"error":"' in body:
        raise RuntimeError(f"{path}: {reply.status} {body[:200]!r}")


def measure(case: Case, programs: Programs, folder: Path) -> Time:
    """The time of `case`, with the CPU time of all its processes."""
    scratch = folder / "scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    if case.copy:
        shutil.copytree(folder / case.copy, scratch / "db")
    address, cpu = "", 0.0

    def start(command: str) -> "subprocess.Popen[str]":
        program, *rest = shlex.split(command.replace("{address}", address))
        return subprocess.Popen(
            [getattr(programs, program), *rest],
            cwd=folder,
            env={**ENVIRONMENT, **case.variables},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )

    def finish(process: "subprocess.Popen[str]", kill: bool = False) -> None:
        nonlocal cpu
        assert process.stderr
        if kill:
            os.kill(process.pid, 9)
        with process.stderr:
            messages = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        cpu += usage.ru_utime + usage.ru_stime
        if not kill and process.returncode not in (0, 3):
            raise RuntimeError(f"{process.args!r} ended with {process.returncode}: {messages}")

    with ExitStack() as stack:
        started = time.perf_counter()
        for command in case.servers:
            server = start(command)
            stack.callback(finish, server, kill=True)
            found = (re.search(r"127\.0\.0\.1:\d+", line) for line in server.stderr or ())
            address = address or next(it[0] for it in found if it)
        if case.command.startswith(("GET", "POST")):
            request(address, case.command.split(), folder)
        else:
            finish(start(case.command))
        wall = time.perf_counter() - started
    return Time(wall, cpu)
