"""A workspace that hinkit 0.1.0 wrote gives the same answers, and nothing is trained again."""

import json
from dataclasses import replace

import pytest

from hinkit import Hinkit
from tests.support.released import FORMAT_1, copy_released_workspace

ANSWERS = json.loads((FORMAT_1 / "answers.json").read_text("utf-8"))


@pytest.fixture
def workspace(tmp_path):
    return copy_released_workspace(tmp_path / "hinkit-workspace")


def assert_holds(found, expected, place="answer"):
    """Later releases may add keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert key in found, f"{place} lacks {key!r}"
            assert_holds(found[key], value, f"{place}.{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), place
        for number, pair in enumerate(zip(found, expected, strict=True)):
            assert_holds(*pair, f"{place}[{number}]")
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-4, abs=1e-5), place
    else:
        assert found == expected, place


def learned(workspace):
    results = workspace / "hinkit-results"
    files = [file for kind in ("model", "translator", "pairs") for file in results.glob(f"{kind}*")]
    return {file.name: (file.stat().st_ino, file.stat().st_mtime_ns) for file in files}


@pytest.mark.parametrize("command", ANSWERS)
def test_a_command_answers_as_it_did(command, workspace, run):
    before = learned(workspace)
    outcome = run(*command.split(), "--json")
    assert learned(workspace) == before, outcome.err
    assert_holds(outcome.json, ANSWERS[command])


def test_the_network_has_the_fingerprint_that_its_results_carry(workspace):
    network = Hinkit(workspace).network
    # A copy computes it from the content, as a new load of the same tables would.
    assert replace(network).fingerprint == network.fingerprint


def test_the_last_evaluation_is_kept(workspace):
    expected = json.loads((FORMAT_1 / "evaluation.json").read_text("utf-8"))
    assert_holds(Hinkit(workspace).last_evaluation().as_dict(), expected)
