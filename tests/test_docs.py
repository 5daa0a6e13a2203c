import doctest
import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_the_api_examples_run_as_shown(tmp_path, monkeypatch):
    shutil.copy(ROOT / "classifier/data/wdbc.csv", tmp_path / "patients.csv")
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(
        str(ROOT / "docs/api.md"), module_relative=False, encoding="utf-8"
    )
    assert (failed, attempted > 25) == (0, True)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_and_pictures_exist(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
