"""Every code block of the README and the manual. tests/support/pages.py describes the marks."""

import logging
import os
import sys
from contextlib import closing
from pathlib import Path
from shutil import copytree

import click
import pytest

from hinkit import Hinkit, InputError
from tests.support.examples import Examples
from tests.support.pages import PAGES, blocks_of
from tests.support.shop_files import write_shop_files

DATA = os.environ.get("HINKIT_DATA") and Path(os.environ["HINKIT_DATA"]).resolve()


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    kit = Hinkit(folder / "hinkit-workspace")
    kit.demo()
    write_shop_files(kit.network, folder)
    return folder


@pytest.fixture
def follow(prepared, run, tmp_path, monkeypatch):
    """Takes a page's blocks in order, beside the demo's workspace and the shop's files."""
    copytree(prepared, tmp_path, dirs_exist_ok=True)
    for entry in DATA.iterdir() if DATA else []:
        (tmp_path / entry.name).symlink_to(entry)
    monkeypatch.setenv("HINKIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HINKIT_MIRROR", (tmp_path / "no-downloads").as_uri())
    monkeypatch.setattr(sys, "path", list(sys.path))

    handlers = list(logging.root.handlers)

    def follow_page(text):
        blocks = blocks_of(text)
        with closing(Examples(run, has_data=bool(DATA))) as examples:
            for block in blocks:
                try:
                    examples.take(block)
                except Exception as error:
                    error.add_note(f"In the block at line {block.line} of the page.")
                    raise

    yield follow_page
    logging.root.handlers[:] = handlers
    for module in tmp_path.glob("*.py"):
        sys.modules.pop(module.stem, None)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page(page, follow):
    text = page.read_text("utf-8")
    if "from gensim" in text:
        pytest.importorskip("gensim", reason="gensim lags behind the newest Python")
    follow(text)


@pytest.mark.parametrize(
    ("page", "error", "message"),
    [
        ("```\nhinkit info\n```", AssertionError, "no label"),
        ("    hinkit info", AssertionError, "indented"),
        ("```bash\nhinkit info\n```", AssertionError, "needs a mark"),
        ("<!-- not run -->\n```sh\nhinkit info\n```", AssertionError, "unknown mark"),
        ("```sh\ndocker ps\n```", AssertionError, "cannot be run"),
        ("```sh\nhinkit recommend nobody\n```", AssertionError, "No User has"),
        ("```console\n$ hinkit info\nSource: a shop\n...\n```", AssertionError, "But it prints"),
        ("```python\nprint('a')\n```\n<!-- output -->\n```text\nb\n```", AssertionError, "prints"),
        ("```toml\n[relations.BOUGHT]\nfitler = []\n```", InputError, "fitler"),
        ("<!-- not run: slow -->\n```sh\nhinkit info --all\n```", click.UsageError, "--all"),
        ("<!-- not run: slow -->\n```sh\nhinkit reproduce it\n```", click.UsageError, "'it'"),
        ("<!-- not run: slow -->\n```text\nhinkit info\n```", AssertionError, "label it sh"),
    ],
)
def test_a_wrong_page_fails(follow, page, error, message):
    with pytest.raises(error, match=message):
        follow(page)
