import subprocess
import sys

import pytest

from hinkit.cli.main import COMMANDS, hinkit

HELP = """
import sys
from hinkit.cli.main import main
try:
    main(["--help"])
finally:
    print(*{"numpy", "pandas", "numba", "torch"} & set(sys.modules), end="", file=sys.stderr)
"""


def test_help_lists_every_command_and_imports_nothing_heavy():
    done = subprocess.run([sys.executable, "-c", HELP], capture_output=True, text=True, check=True)
    assert done.stderr == ""
    assert all(f"\n  {name} " in done.stdout for name in COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_takes_json_and_a_workspace(name):
    command = hinkit.get_command(None, name)
    for leaf in getattr(command, "commands", {name: command}).values():
        assert {"--json", "--workspace"} <= {flag for one in leaf.params for flag in one.opts}
