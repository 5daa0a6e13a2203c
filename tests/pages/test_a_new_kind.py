"""A kind of model from outside the package needs no change in it."""

import io
import re
from pathlib import Path

import pytest

import classifier as c
from classifier.kinds import KINDS
from classifier.views.document import manuscript

ROOT = Path(__file__).parents[2]


@pytest.fixture
def toy():
    """The kind that docs/architecture.md builds."""
    text = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], {})
    yield
    KINDS.pop("nearest", None)


def test_it_is_trained_evaluated_saved_and_reopened(toy, wdbc):
    cohort, quick = c.Cohort.from_table(wdbc), c.Settings(epochs=50, trees=5)
    study = c.train(cohort, settings=quick)
    assert c.cross_validate(cohort, 1, 3, quick).scores.loc["nearest", "auc"] > 0.95
    assert study.explain_values({"mean radius": 25}).verdict("nearest")[0] == "M"
    assert "<h3>Nearest mean</h3>" in manuscript(study).to_html()
    content = study.to_bytes()
    assert c.load(io.BytesIO(content)).classify(wdbc).equals(study.classify(wdbc))
    del KINDS["nearest"]
    without = c.load(io.BytesIO(content))
    assert (list(without.models), without.record.unknown_kinds) == (list(KINDS)[:-1], ("nearest",))


def test_it_is_shown_on_every_page(toy, example, wdbc):
    assert "Nearest mean" in example.open("model", "Nearest mean").text
    assert "Nearest mean" in example.measures()
    assert "Nearest mean" in example.go("patient").open("breakdown", "Nearest mean").text
    assert "nearest_diagnosis" in example.go("classify").upload(wdbc[:20]).app.dataframe[0].value


def test_only_a_kind_and_its_controls_name_it():
    own = {"kinds", "controls"}
    for path in [*ROOT.glob("classifier/**/*.py"), *ROOT.glob("pages/*.py")]:
        if path.parent.name not in own and path.name != "format_1.py":
            named = re.findall(
                r'"(?:midpoint|logistic|forest|equation|winner)"', path.read_text("utf-8")
            )
            assert named == [], path
