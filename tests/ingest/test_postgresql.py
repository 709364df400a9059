"""The manual's loads from PostgreSQL, as they stand there, against a real server."""

import os
import shlex
import subprocess
from importlib.util import find_spec

import pytest

from hinkit import Hinkit
from tests.ingest.edges import edges_of
from tests.support.pages import ROOT, blocks_of
from tests.support.postgresql_server import find_programs, running_postgresql
from tests.support.programs import do_without

ANN = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
SHOP = f"""
    CREATE TABLE orders (id bigint PRIMARY KEY, customer uuid, ordered_at timestamptz);
    CREATE TABLE order_lines (order_id bigint, sku varchar(20), quantity numeric(8, 3));
    INSERT INTO orders VALUES (1, '{ANN}', '2024-01-15 01:00+01'), (2, NULL, '2024-02-03');
    INSERT INTO order_lines VALUES (1, '007', 1.2), (1, 'Café, 12"', 2), (2, '007', 1);
"""


@pytest.fixture(scope="module")
def server():
    if not (programs := find_programs()) or not find_spec("adbc_driver_postgresql"):
        do_without("it needs PostgreSQL's server, and adbc-driver-postgresql")
    with running_postgresql(programs) as url:
        subprocess.run([programs / "psql", "--no-psqlrc", url, "--command", SHOP], check=True)
        yield programs, url


@pytest.fixture
def example(server, monkeypatch):
    programs, url = server
    monkeypatch.setenv("DATABASE_URL", url)
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    blocks = blocks_of((ROOT / "docs/how-to/files.md").read_text("utf-8"))
    return {block.label: block.text for block in blocks if "DATABASE_URL" in block.text}


def assert_is_the_shop():
    assert edges_of(Hinkit().network, "INTERACTED_WITH", "time", "value") == [
        (ANN, "007", 1705276800, 1.2),
        (ANN, 'Café, 12"', 1705276800, 2),
    ]


def test_from_python(example, run):
    exec(example["python"], {})
    assert_is_the_shop()


def test_from_the_shell(example, run):
    export, _, arguments = example["sh"].replace("\\\n", " ").partition("\nhinkit ")
    subprocess.run(export, shell=True, check=True)
    loaded = run(*shlex.split(arguments), "--json").json
    assert loaded["skipped"] == {"INTERACTED_WITH": {"blank id": 1}}
    assert_is_the_shop()
