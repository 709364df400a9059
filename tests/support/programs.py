"""What a test does without a program that it needs: it is skipped, but in CI it fails."""

import os
import shutil

import pytest


def do_without(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def find_program(*names):
    """The first of them on the PATH."""
    found = next(filter(None, map(shutil.which, names)), None)
    return found or do_without(f"{names[0]} is not on the PATH")
