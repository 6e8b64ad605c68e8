"""Each feature by each interface that has it, and the limit that it is held against."""

import shlex
from collections.abc import Iterator
from functools import partial

from inputs import CLAIMS, GAMES, LARGE, LIST
from running import Case

START = "start-up"
OPEN = "query, one"
COORDINATOR = "outflank coordinator --listen 127.0.0.1:0 --audit 0 --db scratch/db"
WORKER = "outflank worker --coordinator {address}"
AT = "--coordinator {address}"
GAME = "f5d6c3d3c4f4f6f3e6e7d7c5b6d8c6c7d2b5a5a6"


def python(code: str, file: str) -> str:
    """A command that runs `code` with the lines of `file` as `boards`."""
    start = f"import outflank; boards = open('{file}').read().splitlines()"
    return f"python -c {shlex.quote(f'{start}; {code}')}"


def explorer(db: str) -> tuple[str]:
    return (f"outflank explore --http 127.0.0.1:0 --db {db}",)


def solving() -> Iterator[Case]:
    yield Case(START, 1, "outflank perft 1", is_quick=True)
    for size, file, items in [("one", "ending.txt", 1), ("list", "endings.txt", LIST)]:
        case = partial(Case, items=items)
        read, rust, is_list = f"read, {size}, Rust", f"solve, {size}, Rust", items > 1
        yield case(read, command=f"library read {file}")
        yield case(rust, command=f"library solve {file}", limit=read, is_quick=is_list)
        for form in ["json", "table", "csv", "parquet"]:
            command = f"outflank solve {file} --format {form}"
            yield case(f"solve, {size}, {form}", command=command, limit=rust, is_quick=is_list)
        command = python("outflank.solve(boards, threads=1)", file)
        yield case(f"solve, {size}, Python", command=command, limit=rust)
    command = f"outflank solve games.txt --empties 4-6 --skip-short --limit {LIST} --json"
    yield Case("solve, list of games", LIST, command, "solve, list, json", is_quick=True)
    few = partial(Case, items=2000, limit="solve, 2,000")
    yield few("solve, 2,000", command="outflank solve few-endings.txt --json", limit="")
    yield few("solve --db, 2,000", command="outflank solve few-endings.txt --json --db scratch/db")
    yield few("prove, 2,000", command="outflank prove few-endings.txt --workers 1 --db scratch/db")
    command = f"outflank submit few-endings.txt --wait {AT}"
    yield few("submit, 2,000, gRPC", command=command, servers=(COORDINATOR, WORKER))
    yield Case("solve, 24 empties", 1, "outflank solve middle.txt --wld", START)
    command = "outflank prove middle.txt --wld --workers 1 --db scratch/db"
    yield Case("prove, 24 empties", 1, command, "solve, 24 empties")


def looking_up() -> Iterator[Case]:
    lists = [
        ("one", "one.txt", "proof.db", 1),
        ("list", "stored.txt", "proof.db", LIST),
        ("list, not compacted", "stored.txt", "loose.db", LIST),
        ("list, absent", "endings.txt", "proof.db", LIST),
        ("list, large database", "sample.txt", "large.db", LIST),
    ]
    for size, file, db, items in lists:
        case, name = partial(Case, items=items, is_quick=items > 1), f"query, {size}"
        reads = f"a record each, {size}, Rust"
        yield case(reads, command=f"library stored {file} {db}")
        yield case(name, command=f"outflank query {file} --json --db {db}", limit=reads)
        if size not in ("one", "list"):
            continue
        yield case(f"{name}, Rust", command=f"library query {file} {db}", limit=reads)
        command = python(f"outflank.Database('{db}').query(boards)", file)
        yield case(f"{name}, Python", command=command, limit=name)
        command = f"POST /api/positions {file}"
        yield case(f"{name}, HTTP", command=command, limit=name, servers=explorer(db), is_new=True)
        remote = partial(case, limit=name, servers=(COORDINATOR,), copy=db)
        yield remote(f"{name}, gRPC", command=f"outflank query {file} --json {AT}")
        yield remote(f"{name}, gRPC, Rust", command=f"library ask {file} {{address}}")
        command = python("outflank.Client('{address}').query(boards)", file)
        yield remote(f"{name}, gRPC, Python", command=command)
    yield Case(
        "query, list, ten times the cache",
        LIST,
        "outflank query sample.txt --json --db large.db",
        "query, list, large database",
        variables={"OUTFLANK_CACHE": "2MiB"},
        is_quick=True,
        is_new=True,
    )
    command = "outflank query stored.txt --json --db proof.cert"
    yield Case("query, list, certificate", LIST, command, "query, list", is_new=True)
    yield Case("tree, one", 1, "outflank tree claim.txt --wld --db proof.db", OPEN)
    served = partial(Case, items=1, limit=OPEN, servers=(COORDINATOR,), copy="proof.db")
    yield served("tree, one, gRPC", command=f"outflank tree claim.txt --wld {AT}")
    yield served("status, gRPC", command=f"outflank status {AT}")
    yield Case("tree, list", CLAIMS, "outflank tree claims.txt --wld --json --db proof.db", OPEN)
    for route in ["position", "game", "tree", "book", "cost"]:
        command = f"GET /api/{route}?q={GAME}"
        yield Case(f"{route}, one, HTTP", 1, command, OPEN, explorer("book.db"))


def keeping(counts: dict[str, int]) -> Iterator[Case]:
    for size, items in [("proof", counts["positions"]), ("large", LARGE)]:
        db, stats, is_proof = f"{size}.db", f"db stats, {size}", size == "proof"
        case = partial(Case, items=items, limit=stats)
        yield Case(stats, items, f"outflank db stats --db {db}", is_quick=is_proof)
        yield case(f"db check, {size}", command=f"outflank db check --db {db}", is_quick=is_proof)
        yield case(f"db export, {size}", command=f"outflank db export --db {db}")
        yield case(f"db backup, {size}", command=f"outflank db backup --out scratch/copy --db {db}")
        yield case(f"db compact, {size}", command="outflank db compact --db scratch/db", copy=db)
    case = partial(Case, items=counts["positions"], limit="db check, proof")
    yield case("db import, proof", command="outflank db import proof.csv --db scratch/db")
    yield case("db merge, proof", command="outflank db merge proof.db --db scratch/db")
    case, structure = partial(Case, items=counts["leaves"], is_quick=True), "verify, structure"
    yield case(structure, command="outflank verify proof.cert --resolve none")
    write = "--wld --db proof.db --out scratch/proof.cert"
    yield case("certificate", command=f"outflank certificate claims.txt {write}", limit=structure)
    yield Case("certificate, one", 1, f"outflank certificate claim.txt {write}", OPEN)


def studying() -> Iterator[Case]:
    yield Case("analyze, one", 1, f"outflank analyze {GAME} --depth 4 --all-moves", START)
    command = f"GET /api/analyze?q={GAME}&depth=4"
    yield Case("analyze, one, HTTP", 1, command, "analyze, one", explorer("proof.db"))
    yield Case("analyze, list", CLAIMS, "outflank analyze claims.txt --depth 4 --json", START)
    for size, file, items in [("one", "game.txt", 1), ("list", "some-games.txt", 20)]:
        yield Case(f"review, {size}", items, f"outflank review {file} --exact 12 --time 100ms")
        command = f"outflank puzzles {file} --empties 6-12"
        yield Case(f"puzzles, {size}", items, command, START, is_new=True)
    yield Case("plan, one", 1, "outflank plan claim.txt --wld --sample 10", START)
    yield Case("engine", 1, "outflank engine --protocol gtp --db proof.db", OPEN)
    games = "read, games, Rust"
    yield Case(games, GAMES, "library read games.txt")
    command = python("list(outflank.read('games.txt'))", "game.txt")
    yield Case("read, games, Python", GAMES, command, games)
    yield Case("read, games, HTTP", 20_000, "POST /api/games games.txt", games, explorer("book.db"))
    yield Case("book import", GAMES, "outflank book import games.txt --db scratch/db", games)
    yield Case("book show, one", 1, "outflank book show f5d6 --db book.db", OPEN)


def every(counts: dict[str, int]) -> Iterator[Case]:
    yield from solving()
    yield from looking_up()
    yield from keeping(counts)
    yield from studying()
