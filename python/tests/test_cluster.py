import json

import pytest

import outflank

pytestmark = pytest.mark.full


def test_a_database_is_shared_with_the_command_line(board, command):
    with pytest.raises(outflank.OutflankError, match=r"a\.db"):
        outflank.Database("a.db")
    with outflank.Database("a.db", write=True) as database:
        assert database.query(board).value is None
        assert database.solve(board, line=True).nodes > 0
        assert database.solve([board]).nodes[0] == 0
    with pytest.raises(ValueError, match="closed"):
        database.query(board)
    command("solve", "start", "--size", "4", "--all-moves", "--db", "a.db")
    assert json.loads(command("query", board, "--db", "a.db", "--json"))["value"] == 18

    reader = outflank.Database("a.db")
    results = reader.query([board, outflank.Position(size=4), "f5"], line=True)
    assert results.value.tolist() == [18, -10, None]
    assert (results.line[0][0], results.line[2]) == ("g8", None)
    assert results.moves[1].compressed().tolist() == [-10] * 4
    with pytest.raises(ValueError, match="write=True"):
        reader.solve(board)


def test_a_job_has_the_solver_s_values_and_keeps_its_sources(cluster, games, command, monkeypatch):
    address, token = cluster
    entries = outflank.read(games, empties=8)
    job = outflank.Client(address, token=token).submit(entries, all_moves=True)
    results = job.wait()
    assert results.moves.tolist() == outflank.solve(entries, all_moves=True).moves.tolist()
    assert results.entries == entries
    assert (job.progress().state, job.progress().answered) == ("done", 8)

    monkeypatch.setenv("OUTFLANK_TOKEN", token)
    assert outflank.Client(address).job(job.id).results().settled.all()
    lines = command("jobs", "results", str(job.id), "--coordinator", address, "--json")
    assert json.loads(lines.splitlines()[0])["source"] == entries[0].source


def test_ctrl_c_stops_a_wait_and_not_the_job(cluster, ctrl_c_soon):
    client = outflank.Client(*cluster)
    job = client.submit("start")
    ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        job.wait()
    assert (job.progress().state, job.results()[0].value) == ("running", None)
    job.cancel()
    with pytest.raises(outflank.OutflankError, match="was cancelled"):
        job.wait()
    assert not client.submit("start", time=0.1).wait().settled[0]


def test_what_is_wrong_is_named(cluster):
    address, token = cluster
    with pytest.raises(outflank.OutflankError, match="token"):
        outflank.Client(address, token=token[::-1]).query("start")
    with pytest.raises(outflank.OutflankError, match="no job 7"):
        outflank.Client(address, token).job(7).wait()
    with pytest.raises(ValueError, match="from 1 to"):
        outflank.Client(address, token).submit([])
    with pytest.raises(ValueError, match="a host and a port"):
        outflank.Client("127.0.0.1:port")


def test_a_client_takes_an_invitation_and_may_speak_in_clear(cluster, command, monkeypatch):
    address, token = cluster
    assert outflank.Client(f"http://{address}", token, insecure=True).query("start").value is None
    monkeypatch.setenv("OUTFLANK_TOKEN", token)
    invitation = command("invite", "guest", "--role", "reader", "--coordinator", address).decode()
    guest = outflank.Client(invitation)
    assert guest.query("start").value is None
    with pytest.raises(outflank.OutflankError, match="role"):
        guest.submit("start")


def test_a_certificate_stands_for_a_database(board, command):
    command("solve", board, "--db", "proofs.db")
    command("certificate", board, "--db", "proofs.db", "--out", "proof.cert")
    with pytest.warns(UserWarning, match="vouched for and not re-solved"):
        known = outflank.Database("proof.cert").query(board)
    assert (known.value, known.imported) == (18, True)
