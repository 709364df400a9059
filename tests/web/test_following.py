"""What the server answers while its workspace changes."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from hinkit import Hinkit
from hinkit.models.blend.model import Blend
from tests.support.networks import BOUGHT, network_of, store_network
from tests.support.tastes import purchases
from tests.web.shop import files_of, shop_network

LIST = "/api/recommend?user=u1"
TRANSLATE = "/api/translate?path=UPCPUP"


def health(client):
    client.app.state.live.refresh()
    return client.get("/api/health").json()


def test_the_old_state_answers_until_the_new_one_is_fitted(client_of, shop, run, monkeypatch):
    client, folder = client_of(shop.workspace.folder), shop.workspace.folder
    old, translated = client.get(LIST).json(), client.get(TRANSLATE).json()
    store_network(shop_network(seed=1), folder)
    before, started, go_on, fit = files_of(folder), Event(), Event(), Blend.fit

    def slow_fit(model):
        started.set()
        go_on.wait()
        return fit(model)

    monkeypatch.setattr(Blend, "fit", slow_fit)
    with ThreadPoolExecutor() as pool:
        refreshed = pool.submit(health, client)
        try:
            assert started.wait(60)
            assert client.get(LIST).json() == old
            assert client.get("/api/health").json()["status"] == "updating"
            assert "The earlier state is shown" in client.get("/").text
        finally:
            go_on.set()
    assert refreshed.result()["network"] == shop.network.fingerprint
    new = client.get(LIST).json()
    (measured_again,) = client.get(TRANSLATE).json()
    assert measured_again["translations"] not in ([], translated[0]["translations"])
    assert "hinkit mine-pairs" in client.get("/metapaths").text
    assert files_of(folder) == before
    assert old != new == run("recommend", "u1", "--json").json


def test_a_translator_is_not_kept_for_another_schema(client_of, shop):
    client = client_of(shop.workspace.folder, model="pathcount")
    store_network(network_of({BOUGHT: purchases()}), shop.workspace.folder)
    health(client)
    refusal = client.get("/api/translate?path=UPUPUP")
    assert refusal.status_code == 409 and "hinkit train mt-tf" in refusal.text


def test_the_model_for_repeats_is_fitted_when_it_is_first_asked_for(client_of, run, tmp_path):
    def load(step):
        again = [(user, item, time + 100) for user, item, time in purchases()[::step]]
        return store_network(network_of({BOUGHT: purchases() + again}), folder)

    folder, url = tmp_path / "hinkit-workspace", f"{LIST}&include_seen=1"
    Hinkit(load(3)).train("itemknn")
    client = client_of(folder)
    refusal = client.get(f"{url}&model=itemknn")
    assert refusal.status_code == 409 and "hinkit train itemknn --include-seen" in refusal.text
    for step in (3, 2):
        before = files_of(load(step))
        health(client)
        served = client.get(url).json()
        assert files_of(folder) == before
        assert served == run("recommend", "u1", "--include-seen", "--json").json


def test_new_results_are_picked_up(client_of, shop, run):
    shop.train("pathcount", path="UPCP")
    client = client_of(shop.workspace.folder, model="pathcount")
    old = client.get(LIST).json()
    assert client.get(f"{LIST}&model=itemknn").status_code == 409
    shop.train("pathcount", path="UPUP")
    shop.train("itemknn", neighbours=5, shrink=1)
    assert client.get(LIST).json() == old
    assert health(client)["status"] == "ok"
    assert old != client.get(LIST).json() == run("recommend", "u1", "--path", "UPUP", "--json").json
    assert client.get(f"{LIST}&model=itemknn").status_code == 200


@pytest.mark.parametrize("name", ["hinkit.json", "hinkit-results/model-blend.safetensors"])
def test_a_damaged_workspace_is_reported_and_the_old_state_goes_on(client_of, shop, name):
    client, file = client_of(shop.workspace.folder), shop.workspace.folder / name
    old, content = client.get(LIST).json(), file.read_bytes()
    file.write_bytes(b"damaged")
    assert "is damaged" in health(client)["problem"]
    assert client.get(LIST).json() == old
    assert client_of(shop.workspace.folder).get(LIST).status_code == 409
    file.unlink()
    file.write_bytes(content)
    assert health(client)["status"] == "ok"


def test_a_model_that_fails_is_fitted_once_and_reported(client_of, shop, monkeypatch):
    fits = []
    store_network(shop_network(seed=1), shop.workspace.folder)
    monkeypatch.setattr(Blend, "fit", lambda model: fits.append(model) or 1 / 0)
    client = client_of(shop.workspace.folder)
    assert "ZeroDivisionError" in health(client)["problem"]
    assert client.get(LIST).status_code == 409 and len(fits) == 1
    assert "History" in client.get("/user?id=u1").text


def test_empty_states_name_the_command_and_end_when_it_has_run(client_of, tmp_path):
    folder = tmp_path / "later"
    client = client_of(folder, model="pathcount")
    assert health(client)["status"] == "empty" and not folder.exists()
    assert f"<code>hinkit demo -w {folder}</code>" in client.get("/").text
    assert client.get(LIST).status_code == 409
    store_network(shop_network(), folder)
    assert health(client)["status"] == "ok" and client.get(LIST).status_code == 200
    before = files_of(folder)
    commands = {
        "/metapaths": "mine-pairs",
        "/evaluation": "evaluate",
        "/audit": "audit",
        TRANSLATE[4:]: "train mt-tf",
    }
    for url, command in commands.items():
        assert f"Run <code>hinkit {command}" in client.get(url).text
    assert files_of(folder) == before
    Hinkit(folder).mine_pairs(max_length=3)
    health(client)
    assert "Accuracy (MAP@100)" in client.get("/metapaths").text
    shutil.rmtree(folder)
    assert health(client)["status"] == "problem" and client.get(LIST).status_code == 200


def test_many_metapaths_make_the_server_start_afresh_without_fitting(client_of, shop, monkeypatch):
    (shop.workspace.folder / "hinkit-results/model-blend.safetensors").unlink()
    client = client_of(shop.workspace.folder)
    live = client.app.state.live
    first = live.current
    monkeypatch.setattr("hinkit.web.snapshot._MAX_EXTRA_RESULTS", 1)
    monkeypatch.setattr(Blend, "fit", lambda model: pytest.fail("fitted again"))
    health(client)
    assert live.current is first
    for path in ("UPCP", "UPUP", "UPCPCP"):
        client.get(f"{LIST}&path={path}")
    assert health(client)["status"] == "ok" and live.current is not first
