import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import classifier as c
from classifier.evaluation.measures import EVERY_MEASURE, MEASURES
from classifier.evaluation.wording import verdict
from classifier.study.archive import checksum

KEPT = Path(__file__).parent / "format_1"


def members_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members, renew_checksum=True):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in (
            members | {"sha256.txt": checksum(members)} if renew_checksum else members
        ).items():
            archive.writestr(name, content)
    return file.getvalue()


def with_array(name, change):
    members = members_of((KEPT / "model.zip").read_bytes())
    np.save(file := io.BytesIO(), change(np.load(io.BytesIO(members[name]))))
    return zipped(members | {name: file.getvalue()})


def with_manifest(change, renew_checksum=True):
    members = members_of((KEPT / "model.zip").read_bytes())
    change(manifest := json.loads(members["manifest.json"]))
    return zipped(members | {"manifest.json": json.dumps(manifest).encode()}, renew_checksum)


def put(place, value):
    def change(array):
        array[place] = value
        return array

    return change


@pytest.mark.parametrize("n_classes", [2, 4])
def test_a_reopened_study_gives_identical_results(clinic, tmp_path, n_classes):
    table = clinic.assign(diagnosis=np.arange(240) % n_classes, empty=np.nan, same=1.5)
    study = c.train(c.Cohort.from_table(table, features=table.columns.drop(["id", "diagnosis"])))
    study = study.with_thresholds(
        {"forest": c.Threshold(sensitivity=0.9)} if n_classes == 2 else {}
    )
    study.save(tmp_path / "model.zip")
    opened = c.load(tmp_path / "model.zip")
    pd.testing.assert_frame_equal(opened.classify(table), study.classify(table), check_exact=True)
    assert opened.to_bytes() == study.to_bytes()
    assert list(opened.saved_summaries[0].verdict) == verdict(study.on_test_rows)
    restored = opened.with_table(
        c.read_table(io.BytesIO(table.to_csv(index=False, sep=";").encode()))
    )
    pd.testing.assert_frame_equal(restored.on_test_rows.scores, study.on_test_rows.scores)
    with pytest.raises(c.InputError, match="not the table"):
        opened.with_table(table.assign(age=table["age"].shift()))


def test_a_file_of_format_1_opens_whole():
    study, table = c.load(KEPT / "model.zip"), c.read_table(KEPT / "patients.csv")
    expected = pd.read_csv(KEPT / "results.csv")
    columns = expected.columns
    complete = table.notna().all(axis=1)
    pd.testing.assert_frame_equal(
        study.classify(table)[columns][complete], expected[complete], rtol=1e-12, atol=1e-15
    )
    assert study.thresholds == {
        "forest": c.Threshold(sensitivity=0.9),
        "logistic": c.Threshold(risk=0.3),
    }
    assert [summary.title for summary in study.saved_summaries] == [
        "Held-out test rows",
        "1 × 3-fold cross-validation",
    ]
    restored = study.with_table(table)
    assert restored.on_test_rows.n_patients == study.saved_summaries[0].n_patients
    assert restored.classify(table)[complete].equals(study.classify(table)[complete])
    with pytest.raises(c.InputError, match="not the table"):
        study.with_table(table.assign(age=table["age"] + 1))
    with pytest.raises(c.InputError, match="not external"):
        study.validate(table)


def test_format_1_knows_its_table_though_words_are_now_read_as_gaps():
    table = c.read_table(KEPT / "patients.csv")
    table.loc[0, "smoker"] = None
    assert c.load(KEPT / "model.zip").with_table(table).explain(table["id"][1]).recorded


def test_a_file_that_was_unzipped_and_zipped_again_opens():
    members = members_of((KEPT / "model.zip").read_bytes())
    added = {"models/": b"", "models/.DS_Store": b"x", "__MACOSX/models/._manifest.json": b"x"}
    again = zipped({f"models/{name}": each for name, each in members.items()} | added, False)
    assert c.load(io.BytesIO(again)).to_bytes() == c.load(KEPT / "model.zip").to_bytes()


@pytest.mark.parametrize("m", [0.5, None, "sqrt", np.int64(2), np.float64(1)])
def test_whatever_saves_opens(clinic, m):
    settings = c.Settings(np.float32(0.5), np.int64(20), l2=0, trees=3, max_features=m)
    study = c.train(c.Cohort.from_table(clinic), c.SplitPlan(first_rows=0.8 * 240), settings)
    study = study.with_thresholds({"forest": c.Threshold(risk=np.float64(0.2))})
    assert c.load(io.BytesIO(study.to_bytes())).classify(clinic).equals(study.classify(clinic))


def test_a_file_with_its_patients_brings_everything_back(clinic):
    odd = {
        "seen": pd.Timestamp("2020-01-01"),
        "flag": np.arange(240) % 2 == 0,
        "code": [1, "a"] * 120,
    }
    table = clinic.assign(**odd, count=pd.array([1, None, 3] * 80, "Int64"))
    study = c.train(
        c.Cohort.from_table(table, categorical=["code"]), settings=c.Settings(epochs=50)
    )
    opened = c.load(io.BytesIO(study.to_bytes(with_patients=True)))
    pd.testing.assert_frame_equal(opened.cohort.features, study.cohort.features)
    pd.testing.assert_frame_equal(opened.on_test_rows.scores, study.on_test_rows.scores)
    assert opened.explain("P0007").verdicts.equals(study.explain("P0007").verdicts)
    assert b"P0007" not in b"".join(members_of(opened.to_bytes()).values())


def test_a_new_measure_does_not_lock_older_files_out(monkeypatch):
    for measures in (MEASURES, EVERY_MEASURE):
        monkeypatch.setitem(measures, "youden", MEASURES["auc"])
    estimates = c.load(KEPT / "model.zip").saved_summaries[0].estimates()["forest"]
    assert (estimates["auc"].defined, estimates["youden"].defined) == (True, False)


def test_the_file_holds_no_patient(wdbc, wdbc_study):
    members = members_of(wdbc_study.to_bytes())
    assert not any(
        f'"{patient}"'.encode() in members["manifest.json"] for patient in wdbc["patient ID"]
    )
    for name in members.keys() - {"manifest.json", "sha256.txt"}:
        shape = np.load(io.BytesIO(members[name]), allow_pickle=False).shape
        assert not {569, 455, 57} & set(shape), name


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"", "not a Cancer Classifier model"),
        (lambda: b"\x80\x04K\x01.", "not a Cancer Classifier model"),
        (lambda: zipped({"manifest.json": b"{}"}), "not a Cancer Classifier model"),
        (lambda: (KEPT / "model.zip").read_bytes()[:-200], "cut short"),
        (lambda: with_manifest(lambda m: m.update(version=3)), "newer release.*Update"),
        (lambda: with_manifest(lambda m: m["thresholds"].clear(), False), "altered"),
        (lambda: with_manifest(lambda m: m["design"]["roles"]["features"].pop()), "altered"),
        (lambda: with_manifest(lambda m: m["design"]["settings"].update(epochs=10**12)), "altered"),
        (lambda: zipped({"manifest.json": b" " * 70 * 2**20}), "larger than the limit"),
        (lambda: with_array("forest/child.npy", put(0, 0)), "altered"),
        (lambda: with_array("forest/child.npy", put(0, 2**31)), "altered"),
        (lambda: with_array("forest/feature.npy", put(0, 99)), "altered"),
        (lambda: with_array("forest/branches.npy", put(0, 60_000)), "altered"),
        (lambda: with_array("forest/roots.npy", put(1, -5)), "altered"),
        (lambda: with_array("forest/counts.npy", put(3, 0)), "altered"),
        (lambda: with_array("forest/threshold.npy", np.zeros_like), "altered"),
        (lambda: with_array("logistic/coef.npy", lambda array: array[:, 1:]), "altered"),
        (lambda: with_array("logistic/coef.npy", lambda array: array.astype(object)), "altered"),
    ],
)
def test_a_bad_file_is_refused_with_its_reason(make, message):
    with pytest.raises(c.InputError, match=message):
        c.load(io.BytesIO(make()))


def leaves(node):
    """Every (container, key) in a piece of JSON."""
    for key, value in node.items() if isinstance(node, dict) else enumerate(node[:3]):
        yield node, key
        if isinstance(value, dict | list) and key != "figures":
            yield from leaves(value)


@given(st.integers(0, 2**31))
@settings(max_examples=400)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_tampered_file_is_refused_or_still_works(seed):
    random, original = np.random.default_rng(seed), (KEPT / "model.zip").read_bytes()

    def scramble(array):
        raw = array.reshape(-1).view(np.uint8)
        raw[random.integers(min(len(raw), 400))] = random.choice([0, 1, 2, 3, 127, 255])
        return array

    def replace_one(manifest):
        places = list(leaves(manifest))
        node, key = places[random.integers(len(places))]
        node[key] = [None, 0, -1, 1e300, "age", [], {}, ["x"]][random.integers(8)]

    if seed % 4 == 0:
        place = random.integers(len(original))
        content = original[:place] + bytes([random.integers(256)]) + original[place + 1 :]
    elif seed % 4 == 1:
        content = with_manifest(replace_one)
    else:
        content = with_array(
            random.choice([name for name in members_of(original) if name.endswith("npy")]), scramble
        )
    try:
        study = c.load(io.BytesIO(content))
        results = study.classify(pd.read_csv(KEPT / "patients.csv"))
        explanation = study.explain_values({"age": 60})
    except c.InputError:
        return
    assert len(results) == 90
    assert len(explanation.path(0))
