"""A file of each kind is emptied, cut, changed by one bit, or replaced by a newer hinkit's."""

import json
import random
from shutil import copytree

import numpy as np
import pytest
from safetensors.numpy import save_file

from hinkit import Hinkit, HinkitError
from tests.support.networks import random_network, store_network
from tests.support.states import assert_database_agrees, state_of

FILES = [
    "hinkit-networks/*/network.json",
    "hinkit-networks/*/checksums.json",
    "hinkit-networks/*/nodes-0.parquet",
    "hinkit-networks/*/events-0.parquet",
    "hinkit-results/pairs.parquet",
    "hinkit-results/model-ease.safetensors",
]


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    kit = Hinkit(store_network(random_network(0, size=12), tmp_path_factory.mktemp("sound")))
    kit.mine_pairs(max_length=4)
    kit.train("ease", penalty=3)
    return kit.workspace.folder


@pytest.fixture
def kit(sound, tmp_path):
    return Hinkit(copytree(sound, tmp_path / "hinkit-workspace"))


def flipped(content, chance):
    changed = bytearray(content)
    changed[chance.randrange(len(content))] ^= 1 << chance.randrange(8)
    return changed


@pytest.mark.parametrize("pattern", FILES)
def test_a_changed_bit_is_reported_or_is_harmless(pattern, kit):
    (file,) = kit.workspace.folder.glob(pattern)
    whole, before, chance = file.read_bytes(), state_of(kit.workspace.folder), random.Random(0)
    reported = 0
    for _ in range(40):
        file.write_bytes(flipped(whole, chance))
        try:
            assert state_of(kit.workspace.folder) == before
        except HinkitError as error:
            reported += "is damaged" in str(error)
    assert reported >= 10


@pytest.mark.parametrize("pattern", ["hinkit.json", *FILES])
def test_a_cut_file_gets_its_name_and_the_remedy(pattern, kit, run):
    (file,) = kit.workspace.folder.glob(pattern)
    is_result, whole = "results" in pattern, file.read_bytes()
    for size in (0, len(whole) // 2):
        file.write_bytes(whole[:size])
        outcome = run("recommend", "u1", "--model", "ease")
        assert outcome.status == 1
        assert (file.name if is_result else str(kit.workspace.folder)) in outcome.err
        assert ("Delete it" if is_result else "hinkit load") in outcome.err
    if is_result:
        file.unlink()
    else:
        store_network(random_network(0, size=12), kit.workspace.folder)
    assert run("recommend", "u1", "--model", "ease").status == 0


def test_a_damaged_database_is_built_again(kit):
    assert_database_agrees(kit.workspace.folder)
    (file,) = kit.workspace.folder.glob("hinkit-networks/*/*.lbug")
    file.write_bytes(flipped(file.read_bytes(), random.Random(0)))
    assert_database_agrees(kit.workspace.folder)


def test_a_damaged_checkpoint_is_passed_over(kit):
    checkpoint = kit.workspace.checkpoint(kit.network, "job")
    checkpoint.put("part", {"sums": np.zeros(100)})
    (file,) = checkpoint.folder.iterdir()
    file.write_bytes(file.read_bytes()[:-1] + b"\1")
    assert checkpoint.get("part") is None


def test_a_newer_workspace_is_left_alone(project, run):
    record = project / "hinkit-workspace" / "hinkit.json"
    record.write_text('{"format": 4, "networks": []}')
    for command in ("info", f"load {project}/sales.csv --user u --item p", "train ease"):
        outcome = run(*command.split(), "-w", record.parent)
        assert outcome.status == 2 and "format 4" in outcome.err and "Upgrade" in outcome.err
    assert json.loads(record.read_text())["format"] == 4


def test_files_from_a_newer_hinkit_are_named_as_such(project, run):
    folder = project / "hinkit-workspace"
    model, recommend = folder / "hinkit-results/model-ease.safetensors", "recommend u1 --model ease"
    save_file({}, model, {"hinkit": '{"inputs": "", "settings": {"flair": 1}}'})
    assert "`hinkit train ease --reset` drops them" in run(*recommend.split(), "-w", folder).err
    save_file({}, model, {"hinkit": '{"made_by": {}}'})
    assert "newer hinkit" in run(*recommend.split(), "-w", folder).err
    (description,) = folder.glob("hinkit-networks/*/network.json")
    description.write_text('{"schemas": []}')
    assert "newer hinkit" in run("info", "-w", folder).err
