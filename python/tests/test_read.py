import pickle

import numpy as np
import pandas as pd
import pytest

import outflank


def test_entries_know_their_games(games):
    entries = outflank.read(games, empties=range(10, 13))
    assert [entry.position.empties for entry in entries] == [12, 11, 10] * 8
    names = {"black": "Ito Bo", "white": "Lee Ann", "event": "Cup", "date": "2024"}
    assert entries[3].source == {"file": str(games), "game": 2, **names}
    assert (entries[3].id, entries[3].source.black, entries[3].source.line) == (4, "Ito Bo", None)
    assert {pickle.loads(pickle.dumps(entries[3]))} == {entries[3]}


def test_selection(games):
    assert len(outflank.read([games, games], empties=np.int64(10), unique=True)) == 8
    assert len(outflank.read(games, empties=np.arange(10, 15), player="ann lee", limit=7)) == 7
    with pytest.warns(UserWarning, match="leaves no entry"):
        assert outflank.read(games, player="nobody") == []
    with pytest.raises(outflank.BadEntryError, match="game 9: the game never has 10 empties"):
        outflank.read(games, empties=10, skip_short=False)


def test_a_row_keeps_its_columns_and_its_window(folder, board):
    (folder / "a.csv").write_text(f"board,alpha,beta,label\n{board},,,b\n{board},-64,0,a\n")
    entries = outflank.read("a.csv")[::-1]
    assert (entries[0].columns, entries[0].window) == ({"label": "a"}, (-64, 0))
    table = outflank.solve(entries, hash_bytes=1 << 16).to_pandas()
    assert table["columns.label"].tolist() == ["a", "b"]
    assert table["value"].tolist() == [pd.NA, 18]


def test_a_bad_entry_is_named_and_may_be_passed_over(folder, board):
    (folder / "a.txt").write_text(f"{board}\nf5f5\n{board}\n")
    stream = outflank.iter_read("a.txt")
    assert next(stream).source["line"] == 1
    with pytest.raises(outflank.BadEntryError, match=r"a\.txt, line 2"):
        next(stream)
    with pytest.warns(UserWarning, match="line 2"):
        assert [entry.id for entry in outflank.read("a.txt", errors="warn")] == [1, 3]
    with pytest.raises(FileNotFoundError):
        outflank.read("missing.txt")
    for options in [{"empties": 65}, {"empties": []}, {"encoding": "?"}, {"side": "red"}]:
        with pytest.raises(ValueError, match=next(iter(options))):
            outflank.read("a.txt", **options)


@pytest.mark.full
def test_parquet_from_pandas_is_read(board):
    table = pd.DataFrame({"board": pd.Categorical([board]), "n": [3], "lists": [[1]]})
    for compression in ("zstd", "snappy"):
        table.to_parquet("a.parquet", compression=compression)
        [entry] = outflank.read("a.parquet")
        assert (str(entry.position), entry.columns) == (board, {"n": "3", "lists": "[1]"})
    table.to_parquet("a.parquet", compression="gzip")
    with pytest.raises(outflank.BadEntryError, match="snappy or zstd"):
        outflank.read("a.parquet")
