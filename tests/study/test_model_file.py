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
    pd.testing.assert_frame_equal(study.classify(table)[columns], expected, rtol=1e-12, atol=1e-15)
    assert study.thresholds == {
        "forest": c.Threshold(sensitivity=0.9),
        "logistic": c.Threshold(risk=0.3),
    }
    assert [summary.title for summary in study.saved_summaries] == [
        "Held-out test rows",
        "1 × 3-fold cross-validation",
    ]
    assert verdict(study.with_table(table).on_test_rows) == list(study.saved_summaries[0].verdict)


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
        (lambda: with_manifest(lambda m: m.update(version=2)), "newer release.*Update"),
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
