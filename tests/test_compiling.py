import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from classifier.compute import kernel, kernel_part
from classifier.ui import second_core

# Prints the modules whose kernels this process had to compile, to train the example.
FIRST_START = """
from numba.core import event
from classifier.ui import second_core
{before}
with event.install_recorder("numba:compile") as seen, second_core.compiling_the_forest():
    import pandas as pd
    from classifier.models import ID3Forest
    table = pd.read_csv("classifier/data/wdbc.csv")
    X = table.iloc[:, 2:]
    assert ID3Forest(5).fit(X, table["diagnosis"]).predict_risk(X).any()
print(*{{each.data["dispatcher"].py_func.__module__ for _, each in seen.buffer}})
"""


def compiled_here(cache, before=""):
    return subprocess.run(
        [sys.executable, "-c", FIRST_START.format(before=before)],
        cwd=Path(__file__).parents[1],
        env=os.environ | {"NUMBA_CACHE_DIR": str(cache)},
        stdout=subprocess.PIPE,
        text=True,
        timeout=300,
        check=True,
    ).stdout


def test_the_second_core_compiles_the_forest_once(tmp_path):
    modules = compiled_here(tmp_path, "second_core.MOST_SECONDS = 250")
    assert "binning" in modules
    assert "grower" not in modules
    assert "predictor" not in modules
    assert compiled_here(tmp_path, "second_core.subprocess = None").strip() == ""


def test_a_second_core_that_does_not_finish_is_not_waited_for(tmp_path):
    assert "grower" in compiled_here(tmp_path, "second_core.MOST_SECONDS = 0")
    assert not list(tmp_path.rglob("forest-*"))


def test_without_a_cache_no_second_process_starts(monkeypatch):
    def refuse(_):
        raise RuntimeError("no locator available")

    monkeypatch.setattr("numba.core.dispatcher.Dispatcher.enable_caching", refuse)
    monkeypatch.setattr(second_core, "subprocess", None)
    with second_core.compiling_the_forest():
        assert not second_core.compiled_elsewhere


@kernel_part()
def power(value, exponent):
    return value**exponent


@kernel(allocates=False)
def sum_of_powers(values):
    total = 0.0
    for value in values:
        total += power(value, 2) + power(value, 3)
    return total


def test_a_part_works_in_a_kernel_and_in_python():
    assert sum_of_powers(np.arange(4.0)) == 14 + 36
    assert power(3, 2) == 9
