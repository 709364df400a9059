import numpy as np
import pytest

from hinkit import Hinkit
from tests.support.networks import BOUGHT, FRIEND, MADE_BY, network_of, store_network

USERS = ["007", "7", "7.0", "NA", "nan", "Zoë"]


@pytest.fixture(autouse=True)
def workspace(tmp_path):
    rows = {
        BOUGHT: [(user, f"p{n % 2}") for n, user in enumerate(USERS)],
        MADE_BY: [("p0", "b0"), ("p9", "b9")],
        FRIEND: [],
    }
    return store_network(network_of(rows), tmp_path / "hinkit-workspace")


def test_the_file_holds_ids_as_typed_and_loads_without_pickle(run):
    summary = run("embed", "UPBP", "--out", "v.npz", "--dim", 8, "--json").json
    assert summary["vectors"] == {"U": 6, "P": 2, "B": 1}
    assert summary["unvisited"] == {"U": 0, "P": 1, "B": 1}
    with np.load("v.npz", allow_pickle=False) as arrays:
        assert set(arrays) == {f"{code}_{part}" for code in "UPB" for part in ("ids", "vectors")}
        assert sorted(arrays["U_ids"]) == sorted(USERS)
        assert arrays["P_ids"].tolist() == ["p0", "p1"]
        assert arrays["U_vectors"].shape == (6, 8)


def test_the_command_and_the_api_agree(run, workspace):
    outcome = run("embed", "UPU", "--out", "v.NPZ", "--seed", 3, "--typed-negatives", "--walks", 4)
    assert "U_ids, U_vectors" in outcome.out
    result = Hinkit(workspace).embed("UPU", seed=3, typed_negatives=True, walks=4)
    with np.load("v.NPZ") as arrays:
        assert np.array_equal(arrays["U_vectors"], result.vectors["U"])


def test_vectors_belong_to_their_ids(tmp_path, clubs):
    result = Hinkit(store_network(clubs.network, tmp_path / "clubs")).embed("PCP")
    club = np.array([int(id[1:]) % 4 for id in result.ids["P"]])
    distances = np.linalg.norm(result.vectors["P"][:, None] - result.vectors["P"], axis=2)
    assert (club[distances.argsort()[:, 1]] == club).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["UBP", "--out", "v.npz"], "Step 1"),
        (["UUP", "--out", "v.npz"], "'FRIEND' has no edges"),
        (["UPU", "--out", "v.csv"], "End its name in .npz"),
        (["UPU", "--out", "missing/v.npz"], "folder does not exist"),
        (["UPU", "--out", "v.npz", "--dim", 0], "Bad value 0 for setting 'dim'"),
        (["UPU", "--out", "v.npz", "--walk-length", 1], "'walk_length'"),
        (["UPU", "--out", "v.npz", "--device", "tpu"], "'cpu'"),
    ],
)
def test_bad_input_gets_one_message_and_keeps_the_old_file(run, tmp_path, arguments, message):
    (tmp_path / "v.npz").write_text("old")
    outcome = run("embed", *arguments)
    assert outcome.status == 2
    assert message in outcome.err
    assert (tmp_path / "v.npz").read_text() == "old"
