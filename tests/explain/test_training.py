import logging

import pandas as pd
import pytest

from hinkit import Hinkit, InputError
from hinkit.api.training import current_recommender
from hinkit.ingest.recipes.demo_shop import demo_shop
from tests.support.networks import BOUGHT, network_of, store_network

OWN_MODEL = """
import numpy as np
from hinkit.models.base import Recommender

class Last(Recommender):
    def fit(self):
        return {"order": np.arange(len(self.view.network.items), dtype=float)}

    def scores(self, batch):
        return np.tile(self.learned["order"], (len(batch), 1))
"""


def path_of(kit, **options):
    return kit.recommend("1", top=1, **options)[0].reasons[0].path


def test_a_model_is_trained_once_and_again_when_the_network_changes(shop, caplog):
    caplog.set_level(logging.INFO, "hinkit")
    shop.recommend("1", model="ease")
    Hinkit(shop.workspace.folder).recommend("1", model="ease")
    assert caplog.messages == ["Training ease."]
    shop.train("pathsim", path="UPBP")
    store_network(demo_shop(1), shop.workspace.folder)
    assert path_of(shop, model="pathsim") == "UPBP"
    assert caplog.messages[-1] == "The network has changed. Training pathsim."


def test_a_warm_object_keeps_its_model_until_another_retrains(shop):
    shop.train("pathcount", path="UPBP")
    assert current_recommender(shop.project, shop.view, "pathcount") is current_recommender(
        shop.project, shop.view, "pathcount"
    )
    Hinkit(shop.workspace.folder).train("pathcount", path="UPCP")
    assert path_of(shop, model="pathcount") == "UPCP"


def test_a_warm_object_measures_translations_again_under_new_thresholds(shop):
    before = path_of(shop, path="UPUPUPUP")
    Hinkit(shop.workspace.folder).mine_pairs(max_length=4, above_chance=0.7)
    assert before != path_of(shop, path="UPUPUPUP") == "UPUPUP"


def test_a_path_for_one_call_leaves_the_saved_settings(shop):
    shop.train("pathsim", path="UPBP", seed=3)
    assert path_of(shop, model="pathsim", path="upcp") == "UPCP"
    assert current_recommender(shop.project, shop.view, "pathsim", "UPCP").settings.seed == 3
    assert path_of(Hinkit(shop.workspace.folder), model="pathsim") == "UPBP"


def test_saved_settings_that_no_longer_fit_say_what_to_do(shop):
    shop.train("pathcount", path="UPBP")
    store_network(network_of({BOUGHT: [("1", "tent")]}), shop.workspace.folder)
    with pytest.raises(InputError, match="`hinkit train pathcount --reset` drops them"):
        shop.recommend("1", model="pathcount")
    with pytest.raises(InputError, match="--reset"):
        shop.train("pathcount")
    shop.train("pathcount", reset=True)
    shop.recommend("1", model="pathcount")


def test_train_keeps_the_settings_that_it_is_not_given(shop, run):
    def settings(*options):
        return run("train", "pathcount", *options, "--json").json["settings"]

    defaults = settings()
    settings("--path", "UPBP", "--seed", 3)
    assert settings() == {"path": "UPBP", "seed": 3}
    assert settings("--seed", 4) == {"path": "UPBP", "seed": 4}
    assert shop.train("pathcount", path=None).settings == defaults | {"seed": 4}
    assert settings("--reset") == defaults


def test_train_keeps_a_translators_own_pairs(shop):
    pairs = pd.DataFrame({"source": ["UPBPUP"], "target": ["UPBP"], "split": ["train"]})
    shop.mine_pairs(max_length=5)
    shop.train("frequency", pairs=pairs, seed=2)
    again = shop.train("frequency")
    assert (again.training_sources, again.settings["seed"]) == (1, 2)
    assert shop.train("frequency", reset=True).training_sources > 1


def test_train_takes_recommenders_translators_and_classes(shop, run, tmp_path, monkeypatch):
    trained = run("train", "pathcount", "--set", "path=UPCP", "--seed", 4, "--json").json
    assert (trained["settings"], trained["users"]) == ({"seed": 4, "path": "UPCP"}, 400)
    assert "(tuned)" in run("train", "ease").out
    (tmp_path / "pairs.csv").write_text("source,target,split\nUPBPCP,UPCP,train\n")
    assert "on 1 source in" in run("train", "frequency", "--pairs", "pairs.csv").out
    (tmp_path / "own_last.py").write_text(OWN_MODEL)
    monkeypatch.syspath_prepend(tmp_path)
    assert run("train", "own_last:Last").status == 0
    (record,) = run("recommend", 1, "--top", 1, "--model", "own_last:Last", "--json").json
    assert (record["score"], record["reasons"][0]["share"]) == (311, 311)
