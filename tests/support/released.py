"""The small workspace that hinkit 0.1.0 wrote, with pairs, models and a translator."""

from pathlib import Path
from shutil import copytree

FORMAT_1 = Path(__file__).parents[1] / "workspace" / "format-1"


def copy_released_workspace(folder):
    return copytree(FORMAT_1 / "workspace", folder)
