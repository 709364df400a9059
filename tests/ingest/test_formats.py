"""JSON Lines, Arrow and SQLite files, and the frames of other libraries."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from hinkit import Hinkit, InputError
from hinkit.ingest.tables.reading import read_table
from tests.ingest.edges import edges_of, ids_of

ROWS = [
    {"user": {"id": 7}, "sku": "2024-01-01", "at": "2024-01-15", "n": 1.5, "tags": ["a", "b"]},
    {"user": {"id": 8}, "sku": "007", "at": "2024-02-03", "n": 2.0, "tags": []},
    {"user": None, "sku": "007", "at": None, "n": None, "tags": None},
]
LINES = "".join(f"{json.dumps(row)}\n" for row in ROWS)
FLAT = {"user": "user.id", "item": "sku", "time": "at", "value": "n", "attributes": ["tags"]}
PAIR = {"user": "customer", "item": "sku"}
SHOP = """
    CREATE TABLE "old ""orders" (customer, sku);
    CREATE TABLE orders (customer, sku, n REAL, scan BLOB);
    CREATE TABLE products (sku TEXT, brand TEXT);
    CREATE VIEW large AS SELECT * FROM orders WHERE n > 1;
    INSERT INTO "old ""orders" VALUES ('zed', 'pot');
    INSERT INTO orders VALUES (7, '007', 1, x'ff'), ('ann', 7.0, 2.5, 3), (NULL, 7, '', NULL);
    INSERT INTO products VALUES ('007', 'Acme');
"""


def assert_is_the_table(network, report):
    assert edges_of(network, "INTERACTED_WITH", "time", "value") == [
        ("7", "2024-01-01", 1705276800, 1.5),
        ("8", "007", 1706918400, 2),
    ]
    assert edges_of(network, "HAS_TAGS") == [("2024-01-01", "a"), ("2024-01-01", "b")]
    assert report.skipped["INTERACTED_WITH"] == {"blank id": 1}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.jsonl", LINES),
        ("t.json", "\ufeff\n" + LINES.replace("\n", "\r\n \r\n").strip()),
        ("t.json", json.dumps(ROWS, indent=2)),
        ("t.log", LINES.replace('"n": null', '"n": NaN')),
        ("t.ndjson.gz", gzip.compress(LINES.encode())),
        ("t.json.gz", gzip.compress(LINES.replace("8}", '"8"}').encode())),
    ],
    ids=range(6),
)
def test_json_lines(load, name, content):
    assert_is_the_table(*load(name, {name: content}, **FLAT))


def test_keys_and_types_may_change_at_any_line(tmp_path, monkeypatch):
    monkeypatch.setattr("hinkit.ingest.tables.json_lines.BATCH_ROWS", 2)
    ids = [1, 2, None, None, 3.0, 2**70, "x", True]
    rows = [{"id": id_} for id_ in ids] + [{'a"b': {"c": 1}}, {'a"b': 'x": NaN'}]
    (tmp_path / "t.jsonl").write_text("\n\n".join(map(json.dumps, rows)))
    table = read_table(tmp_path / "t.jsonl")
    texts = {name: table[name].strings().drop_null().to_pylist() for name in ("id", 'a"b.c')}
    assert texts == {"id": ["1", "2", "3", str(2**70), "x", "True"], 'a"b.c': ["1"]}
    assert table['a"b'].strings()[-1].as_py() == 'x": NaN'
    assert table.locate(9) == "line 19"


def test_a_key_in_a_list_of_objects_gives_a_list(load):
    files = {"t.jsonl": '{"u": "a", "lines": [{"sku": 1}, {"sku": "p"}]}\n{"u": "b", "lines": []}'}
    network, report = load("t.jsonl", files, user="u", item="lines.sku")
    assert edges_of(network, "INTERACTED_WITH") == [("a", "1"), ("a", "p")]
    assert report.skipped == {"INTERACTED_WITH": {"blank id": 1}}


@pytest.mark.parametrize(
    ("name", "writer"),
    [
        ("t.arrow", pa.ipc.new_file),
        ("t.bin", pa.ipc.new_file),
        *((name, pa.ipc.new_stream) for name in ("t.arrow", "t.bin", "t.csv", "t.parquet", "t")),
        ("t.parquet", pq.ParquetWriter),
    ],
)
def test_arrow_files(load, name, writer):
    table = pa.Table.from_pylist(ROWS)
    with writer(name, table.schema) as file:
        file.write_table(table)
    assert_is_the_table(*load(name, **FLAT))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.jsonl", LINES + '{"sku": ', "line 4 is no JSON object"),
        ("t.json", json.dumps([*ROWS, 7]), "entry 4 is no JSON object"),
        ("t.jsonl", LINES.replace("2.0", '"two"'), "'two' in 't.jsonl', line 2, column 'n'"),
        ("t.jsonl", LINES.replace('"id"', '"ids"'), "Did you mean 'user.ids'"),
        ("t.jsonl", "\n", "is empty"),
        ("t.arrow", b"ARROW1\0\0cut", "cannot be read as Arrow"),
        ("t.arrow.gz", b"", "Unpack"),
        ("t.sqlite", LINES[1:], "file is not a database"),
    ],
    ids=range(8),
)
def test_refusals_name_the_cause(load, name, content, message):
    with pytest.raises(InputError, match=message):
        load(name, {name: content}, **FLAT)


def test_frames_of_other_libraries(load):
    polars, duckdb = pytest.importorskip("polars"), pytest.importorskip("duckdb")
    table = pa.Table.from_pylist(ROWS)
    frame = polars.DataFrame(ROWS).cast({"sku": polars.Categorical})
    # A reader gives its rows only once, and several sections need them.
    for source in (table, table.to_reader(), frame, duckdb.connect().from_arrow(table)):
        assert_is_the_table(*load(source, **FLAT))
    with pytest.raises(InputError, match=r"LazyFrame.*collected"):
        load(frame.lazy(), **FLAT)
    with pytest.raises(InputError, match="Give a whole table"):
        load(frame["sku"], **FLAT)


def test_a_frame_of_any_library_is_taken_wherever_one_is(tmp_path):
    def stream(users, skus):
        return pa.table({"customer": list(users), "sku": list(skus)}).to_reader()

    ends = [{"type": column.title(), "column": column} for column in PAIR.values()]
    bought = {"file": "orders.csv", "from": ends[0], "to": ends[1], "target": True}
    manifest = {"nodes": {"Customer": {}, "Sku": {}}, "relations": {"BOUGHT": bought}}
    kit = Hinkit(tmp_path)
    kit.load(manifest, frames={"orders.csv": stream("aabb", "xyxy")})
    assert kit.append(stream("c", "x")).added == 1
    tested = kit.evaluate(["popular"], test=stream("a", "y"), **PAIR)
    assert tested.results["ndcg@10"].tolist() == [1]


@pytest.fixture
def shop(load):
    with closing(sqlite3.connect(path := Path("shop #1?.data"))) as database:
        database.executescript(SHOP)
    return path


@pytest.mark.parametrize(
    ("choice", "pairs"),
    [
        ({"table": "ORDERS"}, [("7", "007"), ("ann", "7")]),
        ({"table": 'old "orders'}, [("zed", "pot")]),
        ({"table": "large", "value": "n"}, [("ann", "7")]),
        (
            {"query": "SELECT customer, brand AS sku FROM orders JOIN products USING (sku);"},
            [("7", "Acme")],
        ),
    ],
)
def test_sqlite(load, shop, choice, pairs):
    assert edges_of(load(shop, **PAIR, **choice)[0], "INTERACTED_WITH") == pairs


def test_each_section_has_its_own_table_or_query(load, shop):
    sku = {"type": "Sku", "column": "sku"}
    bought = {"file": shop, "from": {"type": "User", "column": "customer"}, "to": sku}
    relations = {
        "BOUGHT": bought | {"table": "orders", "target": True},
        "HAD": bought | {"query": "SELECT 'cy' AS customer, 'mug' AS sku"},
        "MADE_BY": {"file": shop, "from": sku, "to": {"type": "Brand", "column": "brand"}},
    }
    network, _ = load({"nodes": {"User": {}, "Sku": {}, "Brand": {}}, "relations": relations})
    assert ids_of(network, "User") == ["7", "ann", "cy"]
    assert edges_of(network, "MADE_BY") == [("007", "Acme")]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({}, "several tables.*--table.*'orders', 'products', 'large'"),
        ({"table": "order"}, "Did you mean 'orders'"),
        ({"table": "orders", "query": "SELECT 1"}, "both a table and a query"),
        ({"query": "SELECT nobody FROM orders"}, "no such column: nobody"),
        ({"query": "DELETE FROM orders RETURNING *"}, "one SELECT"),
        ({"query": "SELECT 1; DROP TABLE orders"}, "one SELECT"),
        ({"query": "VACUUM INTO 'copy.db'"}, "one SELECT"),
        ({"query": "ATTACH 'other.db' AS other"}, "one SELECT"),
        ({"query": ""}, "one SELECT"),
    ],
)
def test_a_wrong_choice_is_refused_and_nothing_is_written(load, shop, choice, message):
    before = shop.read_bytes()
    with pytest.raises(InputError, match=message):
        load(shop, **PAIR, **choice)
    assert shop.read_bytes() == before and list(Path().iterdir()) == [shop]


def test_a_query_is_never_ignored(load):
    for source in ("t.csv", pd.DataFrame({"customer": ["a"], "sku": ["x"]})):
        with pytest.raises(InputError, match="A query needs a SQLite file"):
            load(source, {"t.csv": "customer,sku\na,x\n"}, **PAIR, query="SELECT 1")
