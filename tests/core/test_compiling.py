import subprocess
import sys

KERNELS = """
import sys
import numpy as np
from hinkit.runtime.compiling import compiled, subroutine

@subroutine
def twice(value):
    return 2 * value

@compiled
def doubled(values):
    out = np.empty(len(values))
    for place, value in enumerate(values):
        out[place] = twice(value)
    return out

for kind in sys.argv[1:]:
    assert doubled(np.arange(3).astype(kind)).tolist() == [0, 2, 4]
    stats = doubled.stats
    print(len(stats.cache_hits), len(stats.cache_misses), "numba.np.linalg" in sys.modules)
"""


def test_a_saved_kernel_loads_without_the_compiler_which_still_starts_for_a_new_type(tmp_path):
    (script := tmp_path / "kernels.py").write_text(KERNELS)

    def run(*kinds):
        return subprocess.check_output([sys.executable, script, *kinds], text=True).splitlines()

    assert run("int32") == ["0 1 True"]
    assert run("int32", "float32") == ["1 0 False", "1 1 True"]
    assert run("float32", "int32") == ["1 0 False", "2 0 False"]
