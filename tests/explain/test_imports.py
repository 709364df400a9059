import subprocess
import sys

SLOW = {"pandas", "torch", "ladybug", "neo4j", "scipy.linalg", "numpy.testing", "numpy.f2py"}


def test_one_list_from_a_saved_model_imports_no_library_that_it_does_not_use(shop):
    command = [sys.executable, "-X", "importtime", "-m", "hinkit", "recommend", "7"]
    command += ["--workspace", shop.workspace.folder]
    # The first run may have to compile.
    for _ in range(2):
        done = subprocess.run(command, check=True, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numba" in imported and not imported & SLOW
