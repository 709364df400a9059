import shutil
import sys

from tests.support.networks import BOUGHT, network_of, store_network


def test_the_tour_ends_with_reasons_and_keeps_away_from_neo4j(run, monkeypatch):
    # No address at all, so any use of it would be an error.
    monkeypatch.setenv("NEO4J_URI", "not an address")
    tour = run("demo", "--json").json
    assert tour["info"]["store"] == "embedded"
    assert tour["translation"]["translations"][0]["path"] == "UPCP"
    assert tour["path_recommendations"][0]["reasons"][0]["translated_from"] == "UPBPCP"
    assert tour["recommendations"] == run("recommend", 1, "--top", 3, "--json").json
    again = run("demo")
    assert "temporary" not in again.err
    assert tour["recommendations"][0]["reasons"][0]["sentence"].partition(": ")[2] in again.out


def test_the_tour_is_the_same_if_its_second_process_fails(run, monkeypatch):
    beside = run("demo", "--json", "-w", "first").json
    monkeypatch.setattr(sys, "executable", shutil.which("false"))
    alone = run("demo", "--json", "-w", "second")
    assert "Training blend" in alone.err
    assert alone.json["recommendations"] == beside["recommendations"]


def test_a_users_network_is_left_alone(run, tmp_path):
    folder = store_network(network_of({BOUGHT: [("ann", "tent")]}), tmp_path / "hinkit-workspace")

    def files():
        return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}

    before = files()
    outcome = run("demo", "--json", "--seed", 3)
    assert outcome.json["workspace"] is None and outcome.json["recommendations"]
    assert "temporary workspace" in outcome.err
    assert files() == before
