"""What a study file holds, and what is checked on opening it. docs/model-file.md has the format."""

from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from classifier.data.imputation import Imputer
from classifier.data.imputation.imputer import MOST_FACTORS
from classifier.data.limits import MAX_UNPACKED_BYTES
from classifier.data.matching import Terms
from classifier.data.reading import read_bytes
from classifier.errors import ZIP_DAMAGE, InputError
from classifier.kinds import KINDS
from classifier.kinds.shelf import Shelf, require
from classifier.phrases import quoted
from classifier.study import archive, format_1
from classifier.study.archive import CHECKSUM, MANIFEST, Members, Refusal
from classifier.study.choices import Choices
from classifier.study.design import Design, Predictor
from classifier.study.model import MOST_MISSED, OWN_RULE, Calibration, FittedModel, Threshold
from classifier.study.recommendation import Recommendation
from classifier.study.summary import Summary

FORMAT, VERSION, EXTENSION = "cancer-classifier", 2, "ccstudy"
TABLE, EXTERNAL, COMPARISON = "patients/table.arrow", "patients/external.arrow", "comparison.json"
_IMPUTER = "(imputer)"  # no kind can have this name


@dataclass(frozen=True, eq=False, repr=False)
class Record:
    """All that a study file keeps beside the models.

    summaries : the figures of each evaluation
    comparison : as `comparison.saving` writes it
    notes : what was skipped or changed in reading the table
    table, external : the patients, and those of the external validation, if they are to be kept
    recommendation : as saved, which may name one of `recipes`
    recipes : the models that are not in the file, and are fitted again once the patients are there
    unknown_kinds : the models of an opened file that this installation has no kind for
    """

    choices: Choices = field(default_factory=Choices)
    summaries: tuple[Summary, ...] = ()
    comparison: bytes | None = None
    notes: tuple[str, ...] = ()
    table: pd.DataFrame | None = None
    external: pd.DataFrame | None = None
    recommendation: Recommendation | None = None
    recipes: tuple[str, ...] = ()
    unknown_kinds: tuple[str, ...] = ()


@dataclass(frozen=True)
class Manifest:
    format: str
    version: int
    design: Design
    models: dict[str, dict[str, Any]]
    calibrations: dict[str, Calibration]
    thresholds: dict[str, Threshold]
    summaries: tuple[Summary, ...]
    choices: Choices
    recommendation: Recommendation
    defaults: dict[str, Threshold]
    notes: tuple[str, ...] = ()
    recipes: tuple[str, ...] = ()
    imputer: dict[str, Any] | None = None


def pack(predictor: Predictor, record: Record) -> bytes:
    """The same study always gives the same bytes."""
    members: Members = {}

    def shelve(folder: str, items: dict[str, Any]) -> dict[str, Any]:
        arrays = {key: item for key, item in items.items() if isinstance(item, np.ndarray)}
        members.update({f"{folder}/{key}.npy": archive.array_bytes(a) for key, a in arrays.items()})
        return {key: item for key, item in items.items() if key not in arrays}

    parts = {name: m.kind.to_arrays(m.estimator) for name, m in predictor.fitted.items()}
    models = {name: shelve(name, items) for name, items in parts.items() if items is not None}
    imputer, choices = predictor.imputer, record.choices
    if record.table is None:  # an answer can quote a patient's cell
        choices = replace(
            choices,
            test_answers=replace(choices.test_answers, values={}),
            external_answers=replace(choices.external_answers, values={}),
        )
    manifest = Manifest(
        FORMAT,
        VERSION,
        predictor.design,
        models,
        {name: predictor.fitted[name].calibration for name in models},
        {name: rule for name, rule in predictor.thresholds.items() if name in models},
        record.summaries,
        replace(choices, middle_zone=predictor.middle_zone, words=predictor.design.words),
        record.recommendation or predictor.recommendation,
        {name: predictor.fitted[name].default for name in models},
        record.notes,
        tuple(dict.fromkeys([*record.recipes, *(name for name in parts if name not in models)])),
        shelve(_IMPUTER, {key: getattr(imputer, key) for key in _IMPUTER_PARTS})
        if imputer
        else None,
    )
    members[MANIFEST] = msgspec.json.encode(manifest, enc_hook=_plain)
    if record.comparison:
        members[COMPARISON] = record.comparison
    tables = {TABLE: record.table, EXTERNAL: record.external}
    members |= {name: archive.table_bytes(t) for name, t in tables.items() if t is not None}
    return archive.zipped(members)


def read(source: Any) -> tuple[Predictor, Record]:
    """Open a study file. Nothing in it reaches a kernel before it has been checked."""
    data = read_bytes(source, MAX_UNPACKED_BYTES)
    try:
        members = archive.unzipped(data)
        manifest = _manifest(members)
        table, external = (
            archive.read_table(members[name]) if name in members else None
            for name in (TABLE, EXTERNAL)
        )
        unknown = tuple(name for name in manifest.models if name not in KINDS)
        return _predictor(manifest, members), Record(
            manifest.choices,
            manifest.summaries,
            members.get(COMPARISON),
            manifest.notes,
            table,
            external,
            manifest.recommendation,
            manifest.recipes,
            unknown,
        )
    except Refusal as refusal:
        raise InputError(*refusal.args) from None
    except (
        *ZIP_DAMAGE,
        msgspec.MsgspecError,
        TypeError,
        AttributeError,
        LookupError,
        ZeroDivisionError,
    ):
        raise InputError(
            "This file is cut short, damaged or altered. Use the file as it was downloaded, or "
            "train and save again."
        ) from None


_IMPUTER_PARTS = ("categories", "levels", "shares", "loadings")


def _plain(value: Any) -> Any:
    """NumPy's numbers and text, which users' settings may be."""
    return value.item()


def _manifest(members: Members) -> Manifest:
    found = msgspec.json.decode(members[MANIFEST])
    if not isinstance(found, dict) or found.get("format") != FORMAT:
        raise Refusal(archive.FOREIGN)
    if (version := msgspec.convert(found["version"], int)) > VERSION:
        raise Refusal(
            f"This file has format {version}, from a newer release; this one reads up to "
            f"{VERSION}. Update Cancer Classifier to open it."
        )
    require(version >= 1 and members[CHECKSUM] == archive.checksum(members))
    if version == 1:
        return msgspec.json.decode(msgspec.json.encode(format_1.migrated(found)), type=Manifest)
    return msgspec.json.decode(members[MANIFEST], type=Manifest)


def _predictor(manifest: Manifest, members: Members) -> Predictor:
    design, n_classes = manifest.design, len(manifest.design.classes.members)
    for terms in filter(None, (design, design.filed)):
        _check_terms(terms)
    require(len(design.class_sizes) == n_classes and min(design.class_sizes) > 0)
    for summary in manifest.summaries:
        require(summary.figures.keys() == summary.titles.keys())

    def shelf(folder: str, values: dict[str, Any]) -> Shelf:
        arrays = {
            name.removeprefix(f"{folder}/").removesuffix(".npy"): archive.read_array(content)
            for name, content in members.items()
            if name.startswith(f"{folder}/") and name.endswith(".npy")
        }
        return Shelf(values | arrays, design.roles, n_classes, design.settings, design.plan.seed)

    fitted = {}
    for name in (name for name in KINDS if name in manifest.models):
        kind, line = KINDS[name], manifest.calibrations[name]
        require(n_classes == 2 or kind.many_classes)
        require(len(line.slopes) == len(line.intercepts) == (1 if n_classes == 2 else n_classes))
        require(
            min(line.slopes) > 0
            and len(line.cutoffs) == MOST_MISSED + 1
            and 0 < line.prevalence < 1
        )
        estimator = kind.from_arrays(shelf(name, manifest.models[name]))
        rules = (each.get(name, OWN_RULE) for each in (manifest.thresholds, manifest.defaults))
        fitted[name] = FittedModel(kind, estimator, line, next(rules), next(rules))
    if not fitted:
        raise Refusal(f"This file holds only {quoted(manifest.models)}. Update to open it.")
    require(manifest.imputer is not None or fitted.keys() <= format_1.MODELS)
    imputer = (
        None if manifest.imputer is None else _imputer(shelf(_IMPUTER, manifest.imputer), design)
    )
    choice = manifest.recommendation
    if choice.model not in fitted:
        stand_in = next((n for n, m in fitted.items() if m.kind.is_preferred), next(iter(fitted)))
        choice = Recommendation(stand_in, "It stands in for a better model that the file lacks.")
    return Predictor(design, fitted, imputer, choice, manifest.choices.middle_zone)


def _check_terms(terms: Terms) -> None:
    roles, profile, columns = terms.roles, terms.profile, set(terms.columns)
    features, categorical = set(roles.features), set(roles.categorical)
    require(0 < len(features) == len(roles.features) and categorical <= features <= columns)
    require(len(columns) == len(terms.columns) and roles.label in columns - features)
    require(profile.categories.keys() == categorical)
    require(profile.ranges.keys() <= features - categorical)
    require(all(len(sizes) == 9 for sizes in profile.sizes.values()))
    n_classes = len(terms.classes.members)
    require(all(terms.classes.members) and len(set(terms.classes.names)) == n_classes >= 2)


def _imputer(shelf: Shelf, design: Design) -> Imputer:
    features = design.roles.features
    categories = shelf.value("categories", dict[str, tuple[str, ...]])
    levels, loadings = (shelf.array(key, len(features), -1) for key in ("levels", "loadings"))
    shares = shelf.array("shares", *levels.shape)
    require(categories.keys() == set(design.roles.categorical))
    require(levels.size and 1 <= loadings.shape[1] <= MOST_FACTORS)
    require((np.abs(loadings) <= 2).all() and ((shares >= 0) & (shares <= 1)).all())
    for at, name in enumerate(features):
        if (known := categories.get(name)) is not None:
            used = levels[at, : np.count_nonzero(shares[at])]
            require(len(set(known)) == len(known) and ((used >= 0) & (used < len(known))).all())
    return Imputer(features, categories, levels, shares, loadings)
