import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import outflank
from outflank import Position


def negamax(position):
    moves = position.legal_actions()
    return max((-negamax(position.play(move)) for move in moves), default=position.final_score)


def test_every_move_has_the_value_of_a_plain_search(games):
    entries = outflank.read(games, empties=range(7))
    results = outflank.solve(entries, all_moves=True, threads=3)
    assert results.lower.dtype == results.value.dtype == results.moves.dtype == np.int8
    assert results.moves.shape == (len(entries), 65)
    assert results.moves[:, outflank.PASS].count() > 0
    for entry, result, moves in zip(entries, results, results.moves, strict=True):
        position = entry.position
        expected = [None] * 65
        for action in position.legal_actions():
            expected[action] = -negamax(position.play(action))
        assert moves.tolist() == result.moves.tolist() == expected
        assert (result.position, result.value) == (position, negamax(position))
        assert position.is_over or expected[result.action] == result.value


def test_every_form_of_a_batch_gives_the_same(games):
    positions = [entry.position for entry in outflank.read(games, empties=8)]
    first = outflank.solve(positions)
    assert np.array_equal(first.planes(), [position.planes() for position in positions])
    texts, bitboards = [str(position) for position in positions], first.bitboards
    arrays = [bitboards, np.asfortranarray(bitboards), bitboards.view(np.int64)]
    for form in [texts, iter(texts), np.array(texts), pd.Series(texts), *arrays]:
        assert outflank.solve(form).value.tolist() == first.value.tolist()
    assert pickle.loads(pickle.dumps(first)).move == first.move
    assert pickle.loads(pickle.dumps(first[-1])).value == first.value[-1]
    assert outflank.solve([], all_moves=True).moves.shape == (0, 65)


def test_a_bound_never_passes_for_a_value(board):
    results = outflank.solve([board, "start"], wld=True, all_moves=True, entry_nodes=1e6)
    assert results.settled.tolist() == [True, False]
    assert results.lower[0] > 0
    assert results[1].value is None
    assert np.asarray(results.value)[1] == -128
    assert (results.moves[1].count(), results.moves_lower[1].count()) == (0, 4)
    assert results.to_pandas()["value"].isna()[1]
    assert not outflank.solve("start", time=0.01).settled
    assert outflank.solve(board, at_least=20).upper < 20
    assert outflank.solve(board, at_most=16).lower > 16


@pytest.mark.parametrize(
    ("positions", "options", "kind", "cause"),
    [
        (["start", "f5", "f5f5"], {}, ValueError, r"positions\[2\]: move 2, f5, is illegal"),
        (["start", None], {}, TypeError, r"positions\[1\]: .* not NoneType"),
        (np.array([[1, 2], [3, 1]], np.uint64), {}, ValueError, r"positions\[1\]: .*overlap"),
        (np.zeros((3, 2)), {}, ValueError, "not float64"),
        (np.zeros(2, np.uint64), {}, ValueError, r"shape \(2,\)"),
        ("start", {"wld": True, "at_least": 0}, ValueError, "only one of"),
        ("start", {"threads": 0}, ValueError, "threads"),
        ("start", {"time": -1}, ValueError, "time"),
        ("start", {"max_nodes": 0}, ValueError, "max_nodes"),
        ("start", {"depth": 3}, TypeError, "depth"),
    ],
)
def test_what_is_wrong_is_named_before_any_search(positions, options, kind, cause):
    with pytest.raises(kind, match=cause):
        outflank.solve(positions, **options)


def test_the_table_is_kept_between_calls(board):
    first, second = (outflank.solve(board, threads=1, hash_bytes=3 << 20) for _ in range(2))
    assert second.nodes < first.nodes / 100


@pytest.mark.parametrize("positions", ["start", ["start"] * 3])
def test_another_thread_runs_meanwhile_and_ctrl_c_stops_the_search(positions, board, ctrl_c_soon):
    # The timer's thread needs the GIL to send its signal, and the search would never end.
    ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        outflank.solve(positions)
    assert outflank.solve(board).value == 18


def test_threads_may_call_at_once():
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(
            lambda _: outflank.solve(Position(size=4), hash_bytes=1 << 20), range(20)
        )
        assert {result.value for result in results} == {-10}


def test_the_command_line_s_files_have_the_same_table(games, command):
    solve = ["solve", games, "--empties", "6-8", "--skip-short", "--all-moves", "--out"]
    command(*solve, "a.parquet")
    command(*solve, "a.csv")
    theirs, text = pd.read_parquet("a.parquet"), pd.read_csv("a.csv")
    ours = outflank.solve(outflank.read(games, empties=[6, 7, 8]), all_moves=True).to_pandas()
    assert set(ours) < set(theirs)
    assert (theirs["mover"].dtype, theirs["value"].dtype) == (np.uint64, np.int8)
    for name in ["id", "position", "mover", "opponent", "value", "source.game", "source.black"]:
        assert theirs[name].tolist() == ours[name].tolist()
    np.testing.assert_array_equal(np.stack(theirs["move_values"]), np.stack(ours["move_values"]))
    assert outflank.solve(text["position"]).value.tolist() == text["value"].tolist()
    assert json.loads(text["moves"][0])[0]["lower"] == theirs["moves"][0][0]["lower"]
