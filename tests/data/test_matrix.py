import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import classifier as c
from classifier.data.matrix import FeatureMatrix

CELLS = st.lists(st.sampled_from(["a", "b", "B", 4, 4.0, "4", None]), min_size=1, max_size=12)


@given(CELLS, st.permutations(["a", "B", "4", "z"]), st.booleans())
def test_a_category_keeps_its_text_under_any_other_list(cells, known, keeps_others):
    texts = [None if cell is None else str(cell).removesuffix(".0") for cell in cells]
    table = pd.DataFrame({"age": np.arange(len(cells)), "site": pd.Series(cells, dtype=object)})
    matrix = FeatureMatrix.of(table, [1]).take(np.arange(len(cells))[::-1])
    back = matrix.to_frame()[::-1]
    assert [None if pd.isna(cell) else cell for cell in back["site"]] == texts
    assert back["age"].tolist() == table["age"].tolist()
    other = 4 if keeps_others else np.nan
    codes = [np.nan if t is None else known.index(t) if t in known else other for t in texts]
    np.testing.assert_array_equal(matrix.in_terms_of({1: known}, keeps_others)[::-1, 1], codes)


@pytest.mark.parametrize(
    "model", [c.MidpointClassifier, c.GradientLogistic, c.ID3Forest, c.RiskEquation]
)
def test_rows_that_are_not_taken_teach_a_model_nothing(clinic, model):
    table = clinic[["age", "smoker", "marker"]].copy()
    table.loc[:9, "smoker"] = "a pipe"
    matrix, rows = FeatureMatrix.of(table), np.arange(10, 240)
    ours = model().fit(matrix.take(rows), clinic["diagnosis"][10:])
    plain = model().fit(table[10:], clinic["diagnosis"][10:])
    assert ours.categories_ == {1: ["current", "former", "never"]}
    np.testing.assert_array_equal(ours.predict_proba(matrix), plain.predict_proba(table))
