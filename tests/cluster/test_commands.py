"""Each command gives on a cluster exactly what it gives here, even if workers die."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from hinkit import Hinkit
from hinkit.api import lists
from hinkit.models import history


def without_seconds(evaluation):
    for row in evaluation["results"]:
        del row["fit_seconds"], row["rank_seconds"]
    return evaluation


@pytest.mark.parametrize(
    "options", ["--max-length 7", "--paper --max-length 5 --dim 8 --walks 2 --walk-length 10"]
)
def test_mining(cluster, kit, run, options):
    command = "mine-pairs", "--json", *options.split()
    here = run(*command).json
    assert here["pairs"]
    assert run(*command, "--scheduler", cluster.address).json == here


@pytest.mark.parametrize(
    "options", ["blend popular --path UPBP --contributions", "itemknn ease --negatives 5"]
)
def test_evaluating(cluster, kit, run, options):
    command = "evaluate", "--json", *options.split()
    here, there = run(*command), run(*command, "--scheduler", cluster.address)
    assert without_seconds(there.json) == without_seconds(here.json)
    assert there.err == here.err


@pytest.fixture
def dated(tmp_path):
    """So few users that cut-offs are pooled. They repeat themselves, and some come late."""
    rng = np.random.default_rng(0)
    users, items = rng.integers(90, size=2000), rng.zipf(1.3, 2000)
    items = (items + 20 * (users % 3)) % 60
    days = pd.to_datetime(19_000 + users + rng.integers(200 - users), unit="D")
    days += pd.to_timedelta(300 * (users > 86), unit="D")
    rows = pd.DataFrame({"user": users, "item": items, "day": days, "brand": items // 7})
    kit = Hinkit(tmp_path / "hinkit-workspace")
    kit.load(rows, user="user", item="item", time="day", attributes=["brand"])


@pytest.mark.parametrize(
    "options",
    [
        "blend trending ials --set factors=4 --contributions",
        "repeat ease --include-seen --per brand=3 --cutoff 2022-05-01 --cutoff 2022-06-01",
    ],
)
def test_evaluating_at_several_cutoffs(cluster, dated, run, options):
    command = "evaluate", "--json", *options.split()
    here, there = run(*command), run(*command, "--scheduler", cluster.address)
    assert len(here.json["protocol"]["cutoffs"]) > 1
    assert here.json["new_users"]
    assert without_seconds(there.json) == without_seconds(here.json)
    assert there.err == here.err


@pytest.mark.parametrize("options", ["blend", "repeat --include-seen"])
def test_auditing_a_model(cluster, dated, run, options):
    command = "audit", *options.split(), "--json", "--out"
    here = run(*command, "here.csv").json
    assert here["mixture"]["fidelity"] > here["chance"]
    assert run(*command, "there.csv", "--scheduler", cluster.address).json == here
    assert Path("there.csv").read_text() == Path("here.csv").read_text()


@pytest.mark.parametrize("options", ["--model blend", "--path UPUPBP --reasons 2"])
def test_recommending(cluster, kit, run, options):
    command = "recommend", "--all", *options.split(), "--out"
    assert run(*command, "here.csv").status == 0
    assert run(*command, "there.csv", "--scheduler", cluster.address).status == 0
    assert Path("there.csv").read_text() == Path("here.csv").read_text()
    assert len(Path("there.csv").read_text().splitlines()) > 1000


def test_auditing_and_evaluating_lists(cluster, kit, run):
    kit.recommend_all("lists.csv", path="UPBP")
    command = "audit", "--lists", "lists.csv", "--json", "--out"
    here = run(*command, "here.csv").json
    assert run(*command, "there.csv", "--scheduler", cluster.address).json == here
    assert Path("there.csv").read_text() == Path("here.csv").read_text()
    command = "evaluate", "popular", "--lists", "lists.csv", "--per", "Brand=2", "--json"
    there = run(*command, "--scheduler", cluster.address).json
    assert without_seconds(there) == without_seconds(run(*command).json)


def test_evaluating_translators(cluster, kit, run):
    kit.mine_pairs(max_length=5, above_chance=0)
    command = "evaluate", "frequency", "--seeds", 2, "--json"
    assert run(*command, "--scheduler", cluster.address).json == run(*command).json


def test_evaluating_survives_a_killed_worker(cluster, kit, midway, monkeypatch):
    monkeypatch.setattr(history, "_BLOCK_CELLS", 1)
    here = kit.evaluate("itemknn").as_dict()
    calls = midway(cluster.kill_worker, after=2)
    there = kit.evaluate("itemknn", scheduler=cluster.address).as_dict()
    assert len(calls) > 4
    assert without_seconds(there) == without_seconds(here)


def test_recommending_survives_a_killed_worker(cluster, kit, midway, monkeypatch, tmp_path):
    monkeypatch.setattr(lists, "_BATCH_ROWS", 100)
    here, there = tmp_path / "here.csv", tmp_path / "there.csv"
    kit.recommend_all(here, model="itemknn")
    calls = midway(cluster.kill_worker, after=2)
    kit.recommend_all(there, model="itemknn", scheduler=cluster.address)
    assert len(calls) > 10
    assert there.read_text() == here.read_text()


def test_mining_survives_when_every_worker_is_replaced(cluster, kit, midway):
    def replace_all():
        while cluster.workers:
            cluster.kill_worker()
        cluster.add_worker()

    here = kit.mine_pairs(above_chance=0)
    calls = midway(replace_all, after=3)
    there = kit.mine_pairs(above_chance=0, scheduler=cluster.address)
    assert len(calls) > 8
    assert len(there.pairs)
    assert_frame_equal(there.pairs, here.pairs, check_exact=True)
    assert_frame_equal(there.scores, here.scores, check_exact=True)
