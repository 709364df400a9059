import sqlite3
from contextlib import closing
from functools import partial
from time import sleep

import pandas as pd
import pytest

from hinkit import Hinkit, InputError
from tests.support import faults
from tests.support.forked import Forked, run_forked
from tests.support.networks import random_network
from tests.support.released import copy_released_workspace
from tests.support.states import assert_database_agrees, unfinished


def test_the_json_is_that_of_a_load_of_all_rows(kit, run, days, tmp_path):
    before = kit.info()
    assert_database_agrees(kit.workspace.folder)
    appended = run("append", "1.csv", "--json").json
    assert_database_agrees(kit.workspace.folder)
    pd.concat(days[:2]).to_csv("all.csv", index=False)
    flags = "--user user --item item --time at --value amount --attribute brand --json -w whole"
    loaded = run("load", "all.csv", *flags.split()).json
    for key in loaded.keys() - {"source", "notes"}:
        assert appended[key] == loaded[key], key
    assert (appended["added"], appended["already_there"]) == (40, 0)
    assert appended["network"] == kit.network.fingerprint == Hinkit("whole").network.fingerprint
    assert appended["new_nodes"]["Item"] == loaded["nodes"]["Item"] - before.nodes["Item"] > 0


def test_an_overlap_is_not_doubled_and_a_true_repeat_is_kept(kit, run, days):
    record, last = kit.workspace.record(), days[0].tail(1)
    assert kit.append(days[0].tail(50)).already_there == 50
    assert kit.append(days[0][:0]).added == 0
    assert kit.workspace.record() == record
    assert kit.append(pd.concat([last, last, last])).added == 2
    assert kit.append(pd.concat([last, last])).added == 0
    assert len(kit.network.interactions) == 902
    assert run("append", "1.csv").out.startswith("Added 40 rows.\n")
    assert "Added 40 rows. 40 more were there already." in run("append", "1.csv", "2.csv").out


def test_a_sale_is_the_same_in_an_export_with_other_attributes_or_less_precision(
    load, days, tmp_path
):
    kit, day = load(tmp_path), days[1].assign(amount=days[1]["amount"] + 0.1)
    assert kit.append(day).added == len(day)
    assert kit.append(day.assign(brand="renamed").astype({"amount": "float32"})).added == 0


def test_without_times_a_repeat_looks_like_an_overlap_and_it_says_so(load, days, tmp_path):
    appended = load(tmp_path, time=None, value=None).append(days[1])
    assert appended.already_there and "--time or --basket" in appended.warnings[0]


@pytest.mark.parametrize("options", [{}, {"k_core": 1}])
def test_only_the_new_rows_are_reported_as_skipped(options, load, days, tmp_path):
    kit = load(tmp_path, **options)
    for number in (1, 2):
        day = days[number].assign(user=days[number]["user"].mask(days[number].index < number))
        appended = kit.append(day)
        assert appended.skipped["INTERACTED_WITH"] == {"blank id": number}
        assert appended.headline == f"Added {40 - number} rows. Skipped {number}."


def test_a_catalogue_row_counts_if_it_gives_anything_and_a_new_price_is_named(days, tmp_path):
    items = pd.DataFrame({"item": [0, 2], "brand": "b", "price": [10, 30]})
    product = {"type": "Item", "column": "item"}
    sales = {"file": days[0], "from": {"type": "User", "column": "user"}, "to": product}
    brands = {"file": items, "from": product, "to": {"type": "Brand", "column": "brand"}}
    nodes = {
        "User": {},
        "Item": {"file": items, "id": "item", "properties": ["price"]},
        "Brand": {},
    }
    kit = Hinkit(tmp_path)
    kit.load({"nodes": nodes, "relations": {"BOUGHT": sales | {"target": True}, "BY": brands}})
    rows = pd.DataFrame({"item": ["0", "4", ""], "brand": ["b", "", "b"], "price": [20, 5, 5]})
    for row in (rows, rows.assign(price=[40, 5, 5])[:1]):
        appended = kit.append(row, relation="Item")
        assert (appended.added, appended.left_out) == ((2, 1) if row is rows else (1, 0))
        assert "another 'price' than before: 1, such as '0'." in appended.warnings[-1]
    assert kit.append(rows.assign(item="6")[:1], relation="Item").warnings == []


def test_a_source_may_have_another_format(days, tmp_path):
    kit, database = Hinkit(tmp_path), tmp_path / "shop.sqlite"
    with closing(sqlite3.connect(database)) as connection:
        pd.concat(days).to_sql("sales", connection, index=False)
    query = "SELECT * FROM sales WHERE at < '2024-03-0{}'"
    kit.load(database, query=query.format(1), user="user", item="item", time="at")
    assert kit.append(database).added == 0
    assert kit.append(database, query=query.format(2)).added == 40
    days[2].to_parquet(tmp_path / "2.parquet")
    assert kit.append(tmp_path / "2.parquet").added == 40
    assert kit.append(database, table="sales").already_there == 980


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("user,item,at,amount\n1,2,2024-03-05,1", [], "no column 'brand'"),
        ("user,item,at,amount,brand\n1,2,2024-03-05,1,b\n1,2,soon,1,b", [], "'bad.csv', line 3"),
        ("", ["--relation", "HAS_BRND"], "Did you mean 'HAS_BRAND'"),
        ("", ["missing.csv"], "missing.csv"),
    ],
)
def test_bad_input_gets_its_place_and_changes_nothing(text, options, words, kit, run, tmp_path):
    (tmp_path / "bad.csv").write_text(text)
    before = sorted(kit.workspace.folder.rglob("*"))
    outcome = run("append", "bad.csv", *options)
    assert outcome.status == 2 and words in outcome.err
    assert sorted(kit.workspace.folder.rglob("*")) == before


def test_a_network_without_rows_says_what_to_do(kit, days, tmp_path):
    with pytest.raises(InputError, match="hinkit load"):
        Hinkit(tmp_path / "none").append(days[1])
    assert not (tmp_path / "none").exists()
    with pytest.raises(InputError, match="takes no 'user'"):
        kit.append(days[1], user="user")
    for version in ("0.1.0", "0.2.0"):
        with pytest.raises(InputError, match=r"An earlier hinkit.*`hinkit load` once more"):
            Hinkit(copy_released_workspace(tmp_path / version, version)).append(days[1])
    kit.load(random_network(0))
    with pytest.raises(InputError, match="made in Python"):
        kit.append(days[1])
    assert not list(kit.workspace.folder.glob("hinkit-rows/*"))


def test_damaged_rows_stop_an_append_and_nothing_else(kit, run):
    (file,) = kit.workspace.folder.glob("hinkit-rows/*")
    file.write_bytes(file.read_bytes().replace(b"b1", b"b2"))
    assert "is damaged" in run("append", "1.csv").err
    assert run("info").status == 0


def test_a_kill_before_any_write_leaves_the_old_network_or_the_new(kit, load, tmp_path):
    folder, old = kit.workspace.folder, kit.network.fingerprint
    new, states = load(tmp_path / "whole", (0, 1)).network.fingerprint, []
    # Each try goes one write further, among what the others left.
    while run_forked(
        tmp_path, "append 1.csv", partial(faults.kill_at_write, len(states), 0)
    ).status:
        states.append(kit.network.fingerprint)
    assert set(states) == {old, new} and len(states) > 10
    assert (
        kit.append(tmp_path / "2.csv").network
        == load(tmp_path / "whole", (0, 1, 2)).network.fingerprint
    )
    assert not unfinished(folder) and len(list(folder.glob("hinkit-rows/*"))) == 3


def test_two_appends_at_once_both_count(kit, load, tmp_path):
    dawdle = partial(faults.before_each_write, partial(sleep, 0.005))
    running = [Forked(tmp_path, f"append {number}.csv", dawdle) for number in (1, 2, 2)]
    while any(each.process.is_alive() for each in running):
        assert len(kit.network.interactions) in (900, 940, 980)
        sleep(0.02)
    assert [each.wait().status for each in running] == [0, 0, 0]
    assert kit.network.fingerprint == load(tmp_path / "whole", (0, 1, 2)).network.fingerprint


def test_vectors_are_read_again_from_their_file(days, tmp_path):
    user, item = ({"type": kind.title(), "column": kind} for kind in ("user", "item"))
    relations = {
        "BOUGHT": {"file": "sales", "from": user, "to": item, "target": True},
        "LOOKS": {"from": {"type": "Item"}, "to": {"type": "Look"}},
    }
    relations["LOOKS"]["derive"] = {"features": "looks.csv", "clusters": 3}
    manifest = {"nodes": {"User": {}, "Item": {}, "Look": {}}, "relations": relations}
    looks = pd.DataFrame({"id": range(150)}).assign(x=lambda rows: rows["id"] % 3, y=1.0)
    looks.to_csv(tmp_path / "looks.csv", index=False)
    kit, whole = Hinkit(tmp_path / "parts"), Hinkit(tmp_path / "whole")
    sales = pd.concat(days[:2]).drop_duplicates(["user", "item"])
    kit.load(manifest, folder=tmp_path, frames={"sales": sales[:-20]})
    whole.load(manifest, folder=tmp_path, frames={"sales": sales})
    appended = kit.append(sales[-20:])
    assert appended.network == whole.network.fingerprint and appended.new_edges["LOOKS"] > 0
    with pytest.raises(InputError, match="LOOKS is derived"):
        kit.append(looks, relation="LOOKS")
