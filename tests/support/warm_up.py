"""Importing this loads the libraries and kernels of the usual commands, for forks to inherit."""

import gc
import importlib
from tempfile import TemporaryDirectory

from hinkit import Hinkit
from tests.support.released import copy_released_workspace

for module in ("cli.main", "ingest.load", "store.embedded", "store.neo4j_load", "browser.pushing"):
    importlib.import_module(f"hinkit.{module}")
with TemporaryDirectory() as folder:
    kit = Hinkit(copy_released_workspace(f"{folder}/workspace"))
    kit.mine_pairs(max_length=4)
    kit.train("blend")
    kit.recommend("u1")
    with kit.workspace.lock():
        del kit
gc.freeze()
