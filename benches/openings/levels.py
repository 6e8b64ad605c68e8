"""Matches between levels, from a file of openings that are each played with both colours."""

import random
import shlex
import subprocess
from contextlib import ExitStack
from pathlib import Path

from command import BINARY, ONE_THREAD

# Full strength gets far less than its default time, so that a match takes a minute.
MOVE_TIME = "20ms"


def engine(level: int) -> list[str]:
    strength = ["--level", str(level), "--seed", str(level), "--time", MOVE_TIME]
    return [BINARY, "engine", "--protocol", "gtp", *strength, *ONE_THREAD]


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


def match(ours: list[str], theirs: list[str], openings: list[str]) -> float:
    """Our share of the points."""
    with ExitStack() as stack:
        pipe = subprocess.PIPE
        us, them = (
            stack.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True))
            for command in (ours, theirs)
        )
        points = 0.0
        for opening in openings:
            for own, other in (("black", "white"), ("white", "black")):
                winner = play({own: us, other: them}, us, opening)[0]
                points += 0.5 if winner == "0" else winner == own[0].upper()
        ask(them, "quit")
        return points / (2 * len(openings))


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
