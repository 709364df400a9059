"""A tour of hinkit on an invented shop."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from hinkit.api.mining import mine_pairs
from hinkit.api.project import Project
from hinkit.api.querying import info
from hinkit.api.recommending import recommend
from hinkit.api.results import Tour
from hinkit.api.translating import translate
from hinkit.runtime.files import temporary_folder
from hinkit.runtime.parallel import Workers
from hinkit.runtime.progress import log
from hinkit.settings import SeededSettings
from hinkit.store.opening import build_store
from hinkit.workspace.damage import DamagedError

SOURCE = "the demo shop"
LONG_PATH = "UPBPCP"
CUSTOMER = "1"
_TOP = 3


def demo(project: Project, *, seed: int = 0) -> Tour:
    """Generate a small shop, then load, mine, translate and recommend.

    A workspace that holds another network is left alone, and so is any Neo4j server.

    Args:
        seed: The same seed gives the same result.

    Returns:
        What each step gave.
    """
    seed = SeededSettings.build({"seed": seed}).seed
    if _is_free(project):
        return _tour(project, seed, str(project.workspace.folder))
    log.info(
        f"{str(project.workspace.folder)!r} holds a network of yours, so the demo runs in a "
        "temporary workspace. To keep its results, name an empty folder with --workspace."
    )
    with temporary_folder("hinkit-demo-") as folder:
        return _tour(Project(folder), seed, None)


def _is_free(project: Project) -> bool:
    try:
        return project.workspace.is_empty or project.workspace.record().source == SOURCE
    except DamagedError:
        return False


def _tour(project: Project, seed: int, workspace: str | None) -> Tour:
    from hinkit.ingest.recipes.demo_shop import demo_shop

    shop = demo_shop(seed)
    # Not through `load`, which would honour NEO4J_URI.
    embedded = partial(build_store, project.workspace, shop, SOURCE, None, False)
    project.workspace.replace_network(shop, SOURCE, embedded)
    with _recommending_beside(project, seed):
        mined = mine_pairs(project, seed=seed)
        [translation] = translate(project, LONG_PATH, seed=seed)
        along_path = recommend(project, CUSTOMER, top=_TOP, path=LONG_PATH)
    blended = recommend(project, CUSTOMER, top=_TOP, seed=seed or None)
    return Tour(workspace, info(project), mined, translation, along_path, blended)


@contextmanager
def _recommending_beside(project: Project, seed: int) -> Iterator[None]:
    """Meanwhile, another process fits the last step's model and compiles its kernels.

    Both are saved. If it fails, that step does the work itself, and says what is wrong.
    """
    if Workers().threads == 1:
        yield
        return
    command = [sys.executable, "-P", "-m", "hinkit", "--workspace", str(project.workspace.folder)]
    command += ["recommend", CUSTOMER, "--reasons=0", *([f"--seed={seed}"] if seed else [])]
    same_imports = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdout=quiet, stderr=quiet, env=same_imports) as process:
        try:
            yield
        except BaseException:
            process.kill()
            raise
