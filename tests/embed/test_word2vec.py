from urllib.parse import unquote

import numpy as np
import pytest

from hinkit import Hinkit
from hinkit.embed import word2vec
from tests.support.networks import BOUGHT, network_of, store_network

IDS = ["7", "Zoë Ray", "Zoë%20Ray", "two\nlines", "tab\tand\u00a0space", '"P:7"']


@pytest.mark.parametrize("name", ["v.txt", "v.VEC"])
def test_gensim_loads_every_vector_exactly(run, tmp_path, monkeypatch, name):
    models = pytest.importorskip("gensim.models")
    monkeypatch.setattr(word2vec, "_BLOCK_NUMBERS", 4 * 8)
    network = network_of({BOUGHT: [(user, item) for user in IDS for item in IDS[:2]]})
    workspace = store_network(network, tmp_path / "hinkit-workspace")
    assert "U:<id>" in run("embed", "UPU", "--out", name, "--dim", 8).out
    loaded = models.KeyedVectors.load_word2vec_format(name)
    result = Hinkit(workspace).embed("UPU", dim=8)
    keys = [f"{code}:{id_}" for code, ids in result.ids.items() for id_ in ids]
    assert list(map(unquote, loaded.index_to_key)) == keys
    assert np.array_equal(loaded.vectors, np.vstack(list(result.vectors.values())))
    assert "U:Zoë%20Ray" in loaded and "P:7" in loaded
