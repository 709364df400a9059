"""Files of ids, as `--allow` and `--deny` take them."""

import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from hinkit import Hinkit, InputError
from hinkit.api.id_files import numbers_in_file

SKUS = ["1", "2", "3", "p4", "Blue Tent", "a, b"]


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ids")
    Hinkit(folder).load(pd.DataFrame({"customer": "c", "sku": SKUS}), user="customer", item="sku")
    return Hinkit(folder).network


@pytest.fixture
def read(network, tmp_path, caplog):
    def ids_and_unknown(text, name="ids.csv"):
        if text is not None:
            (tmp_path / name).write_text(text)
        numbers = numbers_in_file(network, network.schema.item, tmp_path / name)
        unknown = [int(message.split()[0]) for message in caplog.messages if "ignored" in message]
        return network.items.ids_of(numbers), sum(unknown)

    return ids_and_unknown


@pytest.mark.parametrize(
    ("text", "ids", "unknown"),
    [
        ("sku,stock\n901,1\n902,2\n", [], 2),
        ("stock;SKU\n1;3\n2;901\n", ["3"], 1),
        ("id,sku\n1,3\n2,p4\n", ["3", "p4"], 0),
        ("Stock list\nitem,stock\n2,1\n", ["2"], 0),
        ("901\n2\n\n1\n", ["2", "1"], 1),
        ("new\nnewer\n", [], 2),
        ("sku\n3\n", ["3"], 0),
        ("sku\n", [], 0),
        (" \n", [], 0),
        ("p4\nitem\n3\n", ["p4", "3"], 1),
        ("Blue Tent\nRed Tent\n", ["Blue Tent"], 1),
        ("a, b\n3\n", ["a, b", "3"], 0),
        ("code,note\np4,fine\nnew,fine\n", ["p4"], 1),
        ("code,note\nnew,fine\n", [], 1),
    ],
)
def test_the_ids_are_found_and_the_unknown_ones_counted(read, text, ids, unknown):
    assert read(text) == (ids, unknown)


@pytest.mark.parametrize("text", ["code,stock\n901,1\n902,2\n", "1,2\n3,1\n"])
def test_numbers_under_no_known_heading_are_not_guessed(read, text):
    with pytest.raises(InputError, match="Head the right one 'sku'"):
        read(text)


def test_other_formats(read, tmp_path):
    assert read('{"sku": 3, "stock": 1}\n{"sku": "p4"}\n', "ids.jsonl") == (["3", "p4"], 0)
    pd.DataFrame({"code": [901, 2]}).to_feather(tmp_path / "ids.arrow")
    assert read(None, "ids.arrow") == (["2"], 1)


@pytest.mark.parametrize("name", ["shop.db", "shop.xlsx"])
def test_of_several_tables_none_is_guessed(read, tmp_path, name):
    def save(**tables):
        (path := tmp_path / name).unlink(missing_ok=True)
        is_database = name.endswith("db")
        with closing(sqlite3.connect(path)) if is_database else pd.ExcelWriter(path) as file:
            for title, columns in tables.items():
                frame = pd.DataFrame(columns)
                if is_database:
                    frame.to_sql(title, file, index=False)
                else:
                    frame.to_excel(file, sheet_name=title, index=False)

    save(notes={"text": ["1"]}, stock={"sku": ["p4"]})
    assert read(None, name) == (["p4"], 0)
    save(orders={"id": [1], "sku": ["3"]}, stock={"sku": ["p4"]})
    with pytest.raises(InputError, match="could be in 'orders' or 'stock'"):
        read(None, name)
