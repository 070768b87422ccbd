"""A real cluster of two worker processes, on the loopback interface."""

import os
import signal
import subprocess
import sys

import pytest
from distributed import Client, LocalCluster, WorkerPlugin

import pomcheck


@pytest.fixture(scope="module")
def client():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
        yield client


def kill_one_worker(client, mark):
    """The first worker to start a second shard dies with the result of its first, and leaves its pid in `mark`."""

    class Kill(WorkerPlugin):
        started = 0

        def transition(self, key, start, finish, **_):
            self.started += finish == "executing"
            if self.started == 2 and not mark.exists():
                mark.write_text(str(os.getpid()))
                os.kill(os.getpid(), signal.SIGKILL)

    client.register_plugin(Kill(), name="kill")


def test_a_worker_is_killed_midway(client, tmp_path):
    arguments = ("porl2.lemma-17b", "porl2.lemma-17b.corrected")
    pids = client.run(os.getpid).values()
    kill_one_worker(client, tmp_path / "killed")
    found = pomcheck.check(*arguments, random=60, on=pomcheck.Dask(client, shards=12), witness_out=tmp_path)
    assert int((tmp_path / "killed").read_text()) in pids
    assert found.to_json() == pomcheck.check(*arguments, random=60).to_json()
    assert pomcheck.check(replay=tmp_path / "porl2.lemma-17b.json").exit_status == 1
    client.unregister_worker_plugin("kill")


def test_a_worker_is_killed_inside_a_function(client, tmp_path):
    mark, here, calls = tmp_path / "killed", os.getpid(), []

    def conjecture(q):
        calls.append(None)
        if os.getpid() != here and len(calls) == 100 and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return q.gamma <= q.O / 2

    found = pomcheck.refute(conjecture, assume="H <= 2 and O >= 2", random=800, on=pomcheck.Dask(client, shards=4))
    assert mark.exists() and (found.verdict, found.instances) == ("holds", 800)
    assert found.to_json() == pomcheck.refute(conjecture, assume="H <= 2 and O >= 2", random=800).to_json()


def test_a_file_travels_to_workers_that_cannot_see_it(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pomcheck.Model.family("tiger").save("mine.json")
    assert not any(client.run(os.path.exists, "mine.json").values())
    grid = {"over": {"horizon": "1..5"}, "show": ["value", "alpha"]}
    found = pomcheck.sweep("mine.json", **grid, on=pomcheck.Dask(client))
    assert found.to_latex() == pomcheck.sweep("mine.json", **grid).to_latex()


def test_an_error_on_a_worker_is_raised_here(client):
    with pytest.raises(pomcheck.InputError, match="at p=2"):
        pomcheck.sweep("lock", over={"p": [0.5, 2]}, show="gamma", on=pomcheck.Dask(client, shards=2))
    with pytest.raises(ZeroDivisionError):
        pomcheck.refute(lambda q: q.gamma > 1 / 0, on=pomcheck.Dask(client, shards=2))


def test_the_script_of_the_book(client, root):
    script = [sys.executable, root / "book/examples/on_dask.py", client.scheduler.address]
    lines = subprocess.run(script, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    assert lines == ["holds 400", "p,alpha_lower,alpha_upper,undecided", "0.1,0.1,0.1,", "0.2,0.2,0.2,"]


def test_a_lemma_file_runs_on_the_cluster(client, root):
    path = root / "book/examples/guessing.lemma"
    found = pomcheck.check(path, random=600, on=pomcheck.Dask(client, shards=3))
    assert found.to_json() == pomcheck.check(path, random=600).to_json() and found.exit_status == 1
