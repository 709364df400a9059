"""A workspace of a released version gives the same answers, and nothing is trained again."""

import json
from shutil import copytree

import pandas as pd
import pytest

from hinkit import Hinkit
from tests.support.released import RELEASED, copy_released_workspace

# The versions before these saved `blend` with terms that are gone.
WITH_BLEND = "format-2", "format-2-words"
VERSIONS = sorted(folder.name for folder in RELEASED.iterdir() if folder.is_dir())


def recorded(version, name):
    return json.loads((RELEASED / version / f"{name}.json").read_text("utf-8"))


@pytest.fixture
def workspace(tmp_path, version):
    return copy_released_workspace(tmp_path / "hinkit-workspace", version)


def assert_holds(found, expected, place="answer"):
    """Later releases may add keys, and tell the same scores by other reasons."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert key in found, f"{place} lacks {key!r}"
            if key not in ("reasons", "remainder"):
                assert_holds(found[key], value, f"{place}.{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), place
        for number, pair in enumerate(zip(found, expected, strict=True)):
            assert_holds(*pair, f"{place}[{number}]")
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-4, abs=1e-5), place
    else:
        assert found == expected, place


def without_training(answer):
    return {k: v for k, v in answer.items() if k != "training"} if "training" in answer else answer


def uses_blend(command):
    is_default = "--model" not in command and "--path" not in command
    return command.startswith(("recommend", "explain")) and (is_default or "blend" in command)


def learned(workspace):
    results = workspace / "hinkit-results"
    files = [file for kind in ("model", "translator", "pairs") for file in results.glob(f"{kind}*")]
    return {file.name: (file.stat().st_ino, file.stat().st_mtime_ns) for file in files}


@pytest.mark.parametrize(
    ("version", "command"),
    [
        (one, command)
        for one in VERSIONS
        for command in recorded(one, "answers")
        if one in WITH_BLEND or not uses_blend(command)
    ],
)
def test_a_command_answers_as_it_did(version, command, workspace, run):
    before = learned(workspace)
    outcome = run(*command.split(), "--json")
    assert learned(workspace) == before, outcome.err
    # What the default split holds out is no part of a workspace.
    assert_holds(outcome.json, without_training(recorded(version, "answers")[command]))


@pytest.mark.parametrize("version", VERSIONS)
def test_the_last_evaluation_is_kept(version, workspace):
    assert_holds(Hinkit(workspace).last_evaluation().as_dict(), recorded(version, "evaluation"))


@pytest.mark.parametrize("version", ["format-2"])
def test_rows_can_be_appended_and_blend_is_not_fitted_again(workspace, version):
    kit, before = Hinkit(workspace), learned(workspace)
    sizes, day = kit.info().relations, pd.read_csv(RELEASED / version / "day.csv")
    assert kit.append(day).already_there == len(day)
    appended = kit.append(day[:1].assign(user="new"))
    assert appended.relations == sizes | {"BOUGHT": sizes["BOUGHT"] + 1}
    assert kit.recommend("new") and kit.recommend("new", include_seen=True)
    assert learned(workspace) == before


@pytest.mark.parametrize("version", ["format-2-words"])
@pytest.mark.parametrize(
    ("file", "relation", "row"),
    [("sales.csv", None, "u1,p2,2024-06-01,fine green rug,9"), ("towns.csv", "LIVES_IN", "u1,t9")],
)
def test_an_append_to_format_2_gives_todays_load(file, relation, row, version, workspace, tmp_path):
    files = copytree(RELEASED / version / "files", tmp_path / "files")
    with (files / file).open("a") as table:
        print(row, file=table)
    kit, whole, before = Hinkit(workspace), Hinkit(tmp_path / "whole"), learned(workspace)
    whole.load(files)
    assert kit.workspace.record().format == 2
    assert kit.append(files / file, relation=relation).added == 1
    assert kit.workspace.record().format == 3
    assert Hinkit(workspace).network.fingerprint == whole.network.fingerprint
    assert kit.recommend("u1") and learned(workspace) == before


@pytest.mark.parametrize("version", ["0.2.0"])
def test_each_old_edge_is_an_event_that_keeps_its_count(workspace):
    (file,) = workspace.glob("hinkit-networks/*/edges-0.parquet")
    old, kit = pd.read_parquet(file), Hinkit(workspace)
    assert old["count"].max() > 1 and old["value"].min() < 0
    assert kit.network.interactions.count.tolist() == old["count"].tolist()
    query = "MATCH ()-[edge:BOUGHT]->() RETURN count(edge), sum(edge.count)"
    assert kit.cypher(query).values.tolist() == [[len(old), old["count"].sum()]]
    protocol = kit.evaluate("popular", cutoff="2024-09-01").protocol
    assert (
        protocol["training_pairs"] == (old["time"] < pd.Timestamp("2024-09-01").timestamp()).sum()
    )


@pytest.mark.parametrize("version", ["0.2.0"])
def test_saved_settings_outlive_the_next_load(workspace):
    kit, rows = Hinkit(workspace), [(f"u{n % 9}", f"p{n % 13}", n) for n in range(99)]
    kit.load(pd.DataFrame(rows, columns=["u", "p", "t"]), user="u", item="p", time="t")
    assert kit.workspace.record().format == 3
    ease, blend = kit.evaluate(["ease", "blend"]).results["settings"]
    assert (ease["penalty"], blend["users"], blend["seed"]) == (33, 40, 2)


@pytest.mark.parametrize("version", ["0.1.0", "0.2.0"])
def test_an_older_blend_is_fitted_again_once_with_its_settings(workspace, caplog):
    kit = Hinkit(workspace)
    settings = kit.workspace.artifacts.read("model-blend").stamp.settings
    with caplog.at_level("INFO", "hinkit"):
        assert kit.recommend("u1") == Hinkit(workspace).recommend("u1") != []
    assert caplog.text.count("Training blend") == 1
    assert_holds(kit.workspace.artifacts.read("model-blend").stamp.settings, settings)
