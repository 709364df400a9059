"""A translator made from pairs and a schema, in a workspace that has no network."""

import shutil
import tomllib

import pandas as pd
import pytest

from hinkit import Hinkit, InputError
from tests.support.networks import SHOP, random_network, schema_of, store_network

SCHEMA = """
[nodes.User]
code = "U"
[nodes.Product]
code = "P"
file = "absent.csv"
id = "sku"
[nodes.Brand]
[nodes.Category]

[relations.BOUGHT]
file = "absent.csv"
from = { type = "User", column = "customer" }
to = { type = "Product", column = "sku" }
target = true

[relations.MADE_BY]
from = { type = "Product" }
to = { type = "Brand" }

[relations.IN_CATEGORY]
from = { type = "Product" }
to = { type = "Category" }
weight = 0.5
"""
PAIRS = pd.DataFrame(
    [
        ("UPBPCP", "UPCP", "train"),
        ("UPCPCP", "UPCP", "train"),
        ("UPBPBP", "UPBP", "train"),
        ("UPUPCP", "UPCP", "test"),
    ],
    columns=["source", "target", "split"],
)


@pytest.fixture
def files(tmp_path):
    (tmp_path / "network.toml").write_text(SCHEMA)
    PAIRS.to_csv(tmp_path / "pairs.csv", index=False)
    return "--pairs", "pairs.csv", "--schema", "network.toml"


def test_trains_translates_and_evaluates_from_the_command_line(run, files, tmp_path):
    assert run("train", "lstm", *files, "--set", "epochs=60", "--json").json["scores"]["hr@1"] == 1
    (tmp_path / "network.toml").unlink()
    (tmp_path / "pairs.csv").unlink()
    shutil.move(tmp_path / "hinkit-workspace", tmp_path / "moved")
    outcome = run("translate", "UPCPBPCP", "--model", "lstm", "-w", "moved", "--json")
    best = outcome.json[0]["translations"][0]
    assert (best["path"], best["credibility"], best["fidelity"]) == ("UPCP", 0.25, None)
    assert "no fidelity" in outcome.err
    assert "Training" not in outcome.err
    found = run("evaluate", "lstm", "frequency", "--seeds", 1, "-w", "moved", "--json").json
    assert [(row["hr@1"], row["fidelity"]) for row in found["results"]] == [(1, None)] * 2


@pytest.mark.parametrize("schema", [tomllib.loads(SCHEMA), schema_of(*SHOP)])
def test_from_python_another_model_learns_from_the_same_pairs(tmp_path, schema):
    Hinkit(tmp_path).train("rlstm", pairs=PAIRS, schema=schema, epochs=1)
    [found] = Hinkit(tmp_path).translate("UPBPCP", model="frequency")
    assert (found.translations[0].path, found.translations[0].probability) == ("UPCP", 3 / 6)
    assert Hinkit(tmp_path).train("frequency", pairs=PAIRS[:2]).training_sources == 2


def test_a_network_loaded_later_checks_the_same_translator(tmp_path):
    kit = Hinkit(tmp_path)
    kit.train("frequency", pairs=PAIRS, schema=schema_of(*SHOP))
    before = kit.workspace.artifacts.version("translator-frequency")
    store_network(random_network(0, size=20, density=0.1), tmp_path)
    [found] = kit.translate("UPBPCP", model="frequency")
    assert found.translations[0].fidelity > 0
    assert kit.workspace.artifacts.version("translator-frequency") == before
    with pytest.raises(InputError, match="another schema"):
        kit.train("frequency", pairs=PAIRS, schema=tomllib.loads(SCHEMA))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("frequency --pairs pairs.csv", "--schema network.toml"),
        ("frequency --schema network.toml", "with --pairs"),
        ("frequency --pairs pairs.csv --schema other.toml", "other.toml"),
        ("frequency --pairs network.toml --schema pairs.csv", "not valid TOML"),
        ("ease --schema network.toml", "is a recommender"),
        ("tf --pairs pairs.csv --schema network.toml --set heads=3", "multiple of heads"),
    ],
)
def test_bad_input_saves_nothing(run, files, tmp_path, arguments, words):
    outcome = run("train", *arguments.split())
    assert (outcome.status, words in outcome.err) == (2, True)
    assert not (tmp_path / "hinkit-workspace").exists()
