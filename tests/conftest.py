import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from hinkit.cli.main import main

pytest_plugins = ["tests.support.neo4j_fixtures"]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _no_outside_settings():
    """Keep the tests away from the user's own workspace and database."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("NEO4J_") or name == "HINKIT_WORKSPACE":
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets."""
    if not os.environ.get("HINKIT_DATA"):
        pytest.skip("set HINKIT_DATA to the folder of real data sets")
    return Path(os.environ["HINKIT_DATA"]).resolve()


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs the command line in `tmp_path`, where the workspace is `hinkit-workspace`."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Outcome(stopped.value.code, *capsys.readouterr())

    return run_command
