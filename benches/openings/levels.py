"""Matches between engines, from openings that are each played with both colours."""

import random
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import mean

from command import BINARY, ONE_THREAD

# Full strength gets far less than its default time, so that a match takes a minute.
MOVE_TIME = "20ms"
GTP = (BINARY, "engine", "--protocol", "gtp")


def engine(level: int, time: str = MOVE_TIME) -> list[str]:
    return [*GTP, "--level", str(level), "--seed", str(level), "--time", time, *ONE_THREAD]


def ask(program: subprocess.Popen[str], command: str) -> str:
    """The reply to a GTP command."""
    assert program.stdin and program.stdout
    print(command, file=program.stdin, flush=True)
    reply = program.stdout.readline()
    while program.stdout.readline().strip():
        pass
    if not reply.startswith("="):
        raise RuntimeError(f"{command}: {reply}")
    return reply[1:].strip()


def play(
    players: dict[str, subprocess.Popen[str]], referee: subprocess.Popen[str], opening: str
) -> str:
    """The result of one game between `players` by colour, such as B+4."""
    given = [opening[at : at + 2] for at in range(0, len(opening), 2)]
    for program in players.values():
        ask(program, "clear_board")
    while ask(referee, "gogui-rules_legal_moves"):
        side = ask(referee, "gogui-rules_side_to_move")
        listeners = dict(players)
        move = given.pop(0) if given else ask(listeners.pop(side), f"genmove {side}")
        for program in listeners.values():
            ask(program, f"play {side} {move}")
    return ask(referee, "final_score")


def margins(ours: list[str], theirs: list[str], openings: list[str]) -> Iterator[int]:
    """The discs by which we win each game, first as Black and then as White."""
    with ExitStack() as stack:
        pipe = subprocess.PIPE
        us, them = (
            stack.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True))
            for command in (ours, theirs)
        )
        for opening in openings:
            for own, other in (("black", "white"), ("white", "black")):
                winner, _, discs = play({own: us, other: them}, us, opening).partition("+")
                yield int(discs or 0) * (1 if winner == own[0].upper() else -1)
        ask(them, "quit")


def match(ours: list[str], theirs: list[str], openings: list[str]) -> float:
    """Our share of the points."""
    return mean(0.5 if margin == 0 else margin > 0 for margin in margins(ours, theirs, openings))


def draw_openings(file: str, games: int) -> list[str]:
    return random.Random(0).sample(Path(file).read_text(encoding="utf-8").split(), games // 2)


def ladder(file: str, games: int) -> None:
    """Plays each level against the one below."""
    for level in range(2, 11):
        share = match(engine(level), engine(level - 1), draw_openings(file, games))
        print(f"level {level} scores {share:.0%} against level {level - 1}", flush=True)


def against(file: str, games: int, peer: str) -> None:
    """Plays level 1 against the command `peer`, which speaks GTP."""
    share = match(engine(1), shlex.split(peer), draw_openings(file, games))
    print(f"level 1 scores {share:.0%}")


def proof(certificate: str, opening: str) -> None:
    """Plays 20 games from a certificate, with default settings, against ten kinds of defence."""
    ours = [*GTP, "--db", certificate]
    defenders = {f"level {level}": engine(level) for level in (1, 3, 5, 7, 9)}
    defenders |= {f"{time} a move": engine(10, time) for time in ("5ms", "50ms", "500ms", "2s")}
    for name, defender in {**defenders, "the certificate": ours}.items():
        black, white = margins(ours, defender, [opening])
        print(f"against {name}: {black:+} as Black, {white:+} as White", flush=True)
