"""Try an installed hinkit, with no extras, from a read-only folder. `.ci/wheel` runs this."""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import hinkit

CHECKOUT = Path(__file__).parents[2]
PACKAGE = Path(hinkit.__file__).parent
COMMAND = str(Path(sys.executable).with_name("hinkit"))


def check_files():
    assert not PACKAGE.is_relative_to(CHECKOUT)
    assert not os.access(PACKAGE, os.W_OK, effective_ids=True)
    listed = subprocess.check_output(["git", "ls-files", "hinkit", "cypher"], cwd=CHECKOUT)
    names = [name.removeprefix("hinkit/") for name in listed.decode().splitlines()]
    assert "py.typed" in names
    missing = [name for name in names if not (PACKAGE / name).exists()]
    assert not missing, f"The package lacks {missing}. List them in pyproject.toml."


def top_items():
    return [record.item for record in hinkit.Hinkit().recommend("1", top=3)]


def check_server(expected):
    with subprocess.Popen([COMMAND, "serve", "--port", "0"], stdout=subprocess.PIPE) as server:
        try:
            address = server.stdout.readline().decode().split()[-1]
            get = build_opener(ProxyHandler({})).open
            assert b"<svg" in get(address, timeout=60).read()
            records = json.load(get(f"{address}api/recommend?user=1&top=3", timeout=60))
            assert [record["item"] for record in records] == expected
        finally:
            server.terminate()


def check_missing_extra():
    command = [COMMAND, "mine-pairs", "--scheduler", "tcp://127.0.0.1:1"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2 and "pip install '.[dask]'" in done.stderr, done.stderr


def main():
    check_files()
    subprocess.run([COMMAND, "demo"], check=True, stdout=subprocess.DEVNULL)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        expected = pool.apply(top_items)
    assert len(expected) == 3
    check_server(expected)
    check_missing_extra()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HINKIT_WORKSPACE"] = folder
        main()
