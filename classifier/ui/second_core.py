"""On the first start, a process of its own compiles the forest's kernels into numba's cache.

numba compiles one kernel at a time in a process, and the forest's are half of what the models need.
"""

import atexit
import gc
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

import numba
import numpy as np

from classifier import __version__
from classifier.compute.compiling import compiled_elsewhere, kernel

MOST_SECONDS = 60
MODULES = ("classifier.models.forest.grower", "classifier.models.forest.predictor")


@contextmanager
def compiling_the_forest() -> Iterator[None]:
    """Within the block, whoever needs one of these kernels waits for that process.

    It is started only if there is a cache that lacks them. Should it fail, they compile as usual.
    """
    mark, process = _mark(), None
    if mark and not mark.exists():
        settings = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        with suppress(OSError):
            command = [sys.executable, "-P", __file__]
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | settings,
            )
    if process is None:
        yield
        return

    def wait() -> None:
        try:
            process.wait(MOST_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()

    atexit.register(process.kill)
    compiled_elsewhere.update(dict.fromkeys(MODULES, wait))
    try:
        yield
    finally:
        wait()
        compiled_elsewhere.clear()


def _mark() -> Path | None:
    """A file beside the cached kernels that says they are there. None if nothing is cached."""
    probe: Any = kernel()(_mark)
    folder, versions = probe.stats.cache_path, (__version__, numba.__version__, sys.hexversion)
    return Path(folder, "forest-{}-{}-{:x}".format(*versions)) if folder else None


def _compile() -> None:
    """Call each kernel with the types that `ID3Forest` gives it."""
    for package in ("classifier.models", "classifier.models.forest"):
        # Left empty, as they would spend two seconds on importing scikit-learn.
        sys.modules[package] = module_from_spec(find_spec(package))  # type: ignore[arg-type]
    from classifier.models.forest import grower, predictor

    labels, seeds = np.arange(4) % 2, np.ones(1, np.uint64)
    bins, values = np.zeros((2, 4), np.uint8), np.zeros((4, 2))
    by_row, table = grower.bins_by_row(bins), grower.n_log_n_table(4)
    sample = grower.Sample(bins, by_row, np.zeros(2, bool), labels, table)
    draws = grower.draw_bootstraps(seeds, 4)
    trees = grower.grow_trees(sample, 2, draws, 1, seeds)
    predictor.tally_out_of_bag(trees, values, labels, np.ones(4), draws, True)
    predictor.tally_votes(trees, values, predictor.node_risks(trees, 1.0))


if __name__ == "__main__":
    gc.disable()
    _compile()
    if finished := _mark():
        finished.touch()
    os._exit(0)  # the server is waiting, and tidying up takes a third of a second
