"""Each case runs in an interpreter of its own, where a hang or a crash at exit shows."""

import subprocess
import sys
import textwrap

import pytest

PRELUDE = """
import outflank._native
import os, signal, sys, threading, warnings
import outflank, pytest

warnings.simplefilter("ignore", DeprecationWarning)
SMALL = {"threads": 2, "hash_bytes": 1 << 22}

def fork(work):
    # The child ends as a script does, with its finalizers.
    if not (child := os.fork()):
        signal.alarm(120)
        work()
        sys.exit()
    return child

def join(*children):
    assert [os.waitpid(child, 0)[1] for child in children] == [0] * len(children)
"""


@pytest.fixture
def script(board):
    def run(code, *arguments):
        text = f"{PRELUDE}\nBOARD = {board!r}\n{textwrap.dedent(code)}"
        subprocess.run([sys.executable, "-c", text, *arguments], check=True, timeout=300)

    return run


def test_children_solve_while_their_parent_begins_to(script):
    script("""
        def solve():
            assert outflank.solve(BOARD, **SMALL).value == 18
            outflank.solve("f5d6", max_nodes=10**5, **SMALL)

        thread = threading.Thread(target=solve)
        thread.start()
        join(*[fork(solve) for _ in range(8)])
        thread.join()
        join(fork(solve))
    """)


def test_a_child_reads_files_but_leaves_its_parents_stream_alone(script, folder, board):
    (folder / "list").write_text(f"{board}\n" * 10_000)
    script("""
        stream = outflank.iter_read("list")
        next(stream)

        def read():
            assert len(outflank.read("list")) == 10_000
            with pytest.raises(outflank.OutflankError, match="forked"):
                list(stream)

        join(fork(read))
        assert len(list(stream)) == 9_999
    """)


@pytest.mark.full
def test_a_child_reads_a_database_and_cannot_write_or_close_it(script):
    script("""
        writer = outflank.Database("db", write=True)
        writer.solve(BOARD, **SMALL)
        reader = outflank.Database("db")

        def use():
            for database in (writer, reader, outflank.Database("db")):
                assert database.query(BOARD).value == 18
            with pytest.raises(outflank.OutflankError, match="forked"):
                writer.solve(BOARD, **SMALL)
            with pytest.raises(outflank.OutflankError, match="forked"):
                outflank.Database("another", write=True)
            writer.close()
            with pytest.raises(ValueError, match="closed"):
                writer.query(BOARD)

        join(fork(use), fork(lambda: None), fork(lambda: join(fork(use))))
        with pytest.raises(outflank.OutflankError):
            outflank.Database("db", write=True)
        assert writer.solve("start", size=4, **SMALL).value == -10
        writer.close()
        assert outflank.Database("db").query("start", size=4).value == -10
    """)


@pytest.mark.full
@pytest.mark.parametrize("ending", ["database.close()", "pass"])
def test_the_write_lock_ends_with_its_holder_though_a_child_lives_on(script, ending):
    script(f"""
        (wait, release), (await_child, announce) = os.pipe(), os.pipe()

        def linger():
            os.write(announce, b".")
            os.read(wait, 1)

        def hold():
            database = outflank.Database("db", write=True)
            fork(linger)
            os.read(await_child, 1)
            {ending}
            os._exit(0)

        join(fork(hold))
        try:
            outflank.Database("db", write=True).close()
        finally:
            os.write(release, b".")
    """)


@pytest.mark.full
def test_children_and_their_parent_use_one_client_at_once(script, cluster):
    code = """
        client = outflank.Client(*sys.argv[1:])
        job = client.submit([BOARD])
        job.wait()

        def ask():
            for _ in range(20):
                assert client.query(BOARD).value == job.results().value[0] == 18

        children = [fork(ask), fork(ask), fork(lambda: None)]
        ask()
        join(*children)
        ask()
    """
    script(code, *cluster)
