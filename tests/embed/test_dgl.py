"""The walker `dgl`. test_walks.py holds it to the same rules as the other walkers."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from hinkit import Hinkit, InputError
from hinkit.embed import dgl_walks, metapath2vec
from hinkit.embed.graph import WalkGraph
from hinkit.embed.settings import EmbedSettings
from hinkit.network.notation import parse_path
from tests.support.libraries import need
from tests.support.networks import store_network


@pytest.fixture
def workspace(clubs, tmp_path):
    return store_network(clubs.network, tmp_path / "hinkit-workspace")


@pytest.mark.parametrize("trainer", ["numba", "torch"])
def test_both_trainers_learn_from_walks_that_meet_dead_ends(clubs, device, monkeypatch, trainer):
    need("dgl")
    monkeypatch.setitem(dgl_walks.BLOCK_TOKENS, device.type, 500 * 80)
    graph = WalkGraph.of(clubs, parse_path("UPBP", clubs.schema))
    settings = EmbedSettings(walker="dgl")
    on = device if trainer == "torch" else torch.device("cpu")
    walks = torch.cat(list(dgl_walks.DglWalks(graph, settings, on)))
    if trainer == "torch":
        nodes, vectors = metapath2vec.learn_in_torch(graph, settings, device)
    else:
        nodes, vectors = metapath2vec.learn(graph, settings)
    assert [-1, *nodes] == walks.unique().tolist()
    users = vectors[:120] / np.linalg.norm(vectors[:120], axis=1, keepdims=True)
    nearest = (users @ users.T).argsort()[:, -2]
    assert (nearest % 4 == np.arange(120) % 4).mean() > 0.8


def test_a_seed_repeats_on_any_thread_and_in_a_new_process(workspace, tmp_path):
    need("dgl")

    def vectors(**options):
        return Hinkit(workspace).embed("UPU", seed=2**32 - 1, **options).vectors["U"]

    # A new home folder has no DGL settings, whose making DGL would announce on stdout.
    environment = os.environ | {"OMP_NUM_THREADS": "3", "DGLDEFAULTDIR": str(tmp_path / "dgl")}
    del environment["DGLBACKEND"]
    command = [sys.executable, "-m", "hinkit", "embed", "UPU", "-w", workspace, "--json"]
    command += ["--walker", "dgl", "--seed", str(2**32 - 1), "--out", tmp_path / "v.npz"]
    assert subprocess.check_output(command, env=environment).startswith(b"{")
    with ThreadPoolExecutor(2) as threads, np.load(tmp_path / "v.npz") as saved:
        for result in threads.map(lambda _: vectors(walker="dgl"), range(2)):
            assert np.array_equal(result, saved["U_vectors"])
        assert not np.array_equal(vectors(), saved["U_vectors"])


def test_a_dgl_without_cuda_is_refused_a_gpu():
    if need("dgl").ndarray.gpu().exist:
        pytest.skip("this DGL has a GPU")
    with pytest.raises(InputError, match="built without CUDA"):
        dgl_walks.dgl_on(torch.device("cuda"))


@pytest.mark.parametrize(
    "command",
    [
        ["embed", "UPU", "--out", "v.npz"],
        ["train", "metapath2vec"],
        ["mine-pairs", "--recommender", "metapath2vec", "--max-length", 4],
    ],
)
@pytest.mark.parametrize(
    ("flag", "message"), [("--walker=dgl", "needs DGL"), ("--device=cuda", "'cuda' cannot be used")]
)
def test_what_is_missing_is_named(run, workspace, monkeypatch, command, flag, message):
    monkeypatch.setitem(sys.modules, "dgl", None)
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    outcome = run(*command, flag)
    assert outcome.status == 2 and message in outcome.err
