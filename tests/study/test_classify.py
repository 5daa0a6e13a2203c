import io

import numpy as np
import pandas as pd
import pytest

import classifier as c

WAITS = "No diagnosis until this is settled."


def headerless(table):
    return c.read_table(io.BytesIO(table.to_csv(index=False, header=False).encode()))


def test_columns_match_whatever_their_order_case_and_spacing(wdbc, wdbc_study):
    other = wdbc.drop(columns="diagnosis").assign(ward=3).iloc[::-1, ::-1]
    other.columns = [
        f" {name.title().replace(' ', ['_', '', '.'][at % 3])}" for at, name in enumerate(other)
    ]
    results = wdbc_study.classify(other)
    pd.testing.assert_frame_equal(results, wdbc_study.classify(wdbc)[::-1], check_exact=True)
    assert wdbc_study.match(other).extra == [" Ward"]


def test_a_sign_tells_names_apart(clinic):
    study = c.train(c.Cohort.from_table(clinic.rename(columns={"marker": "CD4+"})))
    with pytest.raises(c.InputError, match=r"no column for “CD4\+”"):
        study.classify(clinic.rename(columns={"marker": "CD4-"}))


def test_a_missing_column_is_named_and_can_be_mapped(clinic, clinic_study):
    other = clinic.rename(columns={"age": "years"})
    with pytest.raises(c.InputError, match="no column for “age”"):
        clinic_study.classify(other)
    pd.testing.assert_frame_equal(
        clinic_study.classify(other, {"age": "years"}), clinic_study.classify(clinic)
    )
    assert (
        clinic_study.classify(other, {"age": None})["notes"][1:17]
        .str.contains("Missing.*“age”")
        .all()
    )


def test_position_counts_only_where_neither_file_has_a_header(wdbc, wdbc_study):
    study = c.train(c.Cohort.from_table(headerless(wdbc)))
    expected = wdbc_study.classify(wdbc)["forest_risk"]
    for dropped in ([], ["diagnosis"], ["patient ID"], ["diagnosis", "patient ID"]):
        pd.testing.assert_series_equal(
            study.classify(headerless(wdbc.drop(columns=dropped)))["forest_risk"], expected
        )
    for models, table, message in [
        (wdbc_study, wdbc, "no column for"),
        (study, wdbc.iloc[:, :20], "do not line up"),
        (study, wdbc.iloc[:, :1:-1], "unlike those at the same position"),
        (study, wdbc.iloc[:, :-1], "unlike those at the same position"),
    ]:
        with pytest.raises(c.InputError, match=message):
            models.classify(headerless(table))


def test_each_row_is_flagged_for_its_own_faults(clinic_study):
    rows = {
        "": [60, "1.0", " NEVER"],
        "Outside the training range: “age”.": [140, "1.0", "never"],
        f"{WAITS} Category not seen in training: “smoker”.": [60, "1.0", "pipe"],
        f"{WAITS} Not a plain number: “marker”.": [60, "<0.5", "never"],
        "Missing, so the risk is averaged over likely values: “age” and “smoker”.": [
            None,
            "1.0",
            None,
        ],
        "No usable value, so no diagnosis.": [None, None, None],
    }
    results = clinic_study.classify(
        pd.DataFrame(rows.values(), [*"fedcba"], ["age", "marker", "smoker"])
    )
    assert results["notes"].tolist() == list(rows)
    assert results.index.tolist() == [*"fedcba"]
    assert results.isna().any(axis=1).tolist() == [False, False, True, True, False, True]


def test_disagreement_is_pointed_out(wdbc, wdbc_study):
    results = wdbc_study.classify(wdbc)
    alike = results.filter(like="_diagnosis").nunique(axis=1) == 1
    assert results["models_agree"].tolist() == alike.tolist()
    assert not alike.all()


def test_a_row_gets_the_same_result_in_any_company(wdbc, wdbc_study):
    rows = np.random.default_rng(0).integers(569, size=60_000)
    pd.testing.assert_frame_equal(
        wdbc_study.classify(wdbc.take(rows)), wdbc_study.classify(wdbc).take(rows), check_exact=True
    )


def test_new_rows_are_treated_as_training_rows_were(clinic):
    table = clinic.assign(stage=np.arange(240) % 3, marker=["<0.5", *clinic["marker"][1:]])
    study = c.train(
        c.Cohort.from_table(
            table, categorical=["stage"], zero_is_missing=["age"], odd_cells={"marker": "number"}
        )
    )
    typed = study.classify(
        pd.DataFrame([{"age": 0, "marker": "2 ng", "smoker": "Never", "stage": "2.0"}])
    )
    clean = study.classify(
        pd.DataFrame([{"age": np.nan, "marker": 2, "smoker": "never", "stage": 2}])
    )
    pd.testing.assert_frame_equal(typed, clean)
    assert (
        study.explain_values({"marker": 2, "smoker": "never", "stage": 2}).verdicts["risk"][
            "forest"
        ]
        == clean["forest_risk"][0]
    )
