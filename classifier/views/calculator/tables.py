"""What the calculator's script evaluates: the equation, its uncertainty and the imputer."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from classifier.data.imputation import Imputer
from classifier.data.preparation import gap_codes_of
from classifier.evaluation.intervals import Z
from classifier.models import Equation
from classifier.models.equation.terms import FIRST_KNOT
from classifier.study.model import FittedModel
from classifier.study.study import Study
from classifier.views import provenance

Json = dict[str, Any]
FACTOR_STEP = 1e-5  # the covariance is most of the file, and whole numbers are half as long


def tables(study: Study, model: FittedModel, imputer: Imputer) -> Json:
    """Lists of numbers by feature. None of them is a patient's row."""
    estimator: Equation = model.estimator
    sure = estimator.uncertainty_
    scale, (shared_noise, own_noise) = imputer.scale, imputer.usual_noise
    features = []
    for column, name in enumerate(imputer.features):
        if not (size := scale.sizes[column]):
            continue  # no training patient had a value
        drawing = {
            "levels": scale.levels[column, :size].tolist(),
            "edges": _short(scale.edges[column, : size - 1]),
            "scores": _short(scale.scores[column, :size]),
            "loadings": _short(imputer.loadings[column]),
            "ownVariance": imputer.own_variances[column],
            "noise": _short(own_noise[column]),
        }
        if name in imputer.categories:
            own = _category(estimator, column, imputer.categories[name])
        else:
            own = _number(study, estimator, column, name)
        features.append(
            {"name": name, "first": int(estimator.terms_.firsts[column])} | own | drawing
        )
    steps = (sure.factors / FACTOR_STEP).round().astype(int)
    is_recommended = study.recommended == model.kind.name
    return {
        "features": features,
        "link": estimator.link,
        "intercept": estimator.intercept_,
        "sharedNoise": [_short(row) for row in shared_noise],
        "prevalence": model.calibration.prevalence,
        "z": Z,
        "floor": sure.floor,
        "centre": _short(sure.centre),
        "variances": _short(sure.variances[: estimator.terms_.n_dense]),
        "factors": [np.trim_zeros(row, "b").tolist() for row in steps],
        "factorStep": FACTOR_STEP,
        "signs": _short(sure.signs),
        "classes": study.design.classes.names,
        "disease": provenance.disease(study),
        "threshold": model.calibration.lowest_log_odds(model.threshold),
        "thresholdWithGaps": model.calibration.lowest_log_odds(model.threshold, with_gaps=True),
        "middleZone": study.middle_zone if is_recommended else None,
    }


def _number(study: Study, estimator: Equation, column: int, name: str) -> Json:
    terms, roles = estimator.terms_, study.design.roles
    least, *_, greatest = study.design.profile.ranges[name]
    allowed = roles.valid_ranges.get(name)
    return {
        "axis": terms.axes[column, :FIRST_KNOT].tolist(),
        "knots": terms.axes[column, FIRST_KNOT:].tolist(),
        "pieces": estimator.formula_.pieces[column].tolist(),
        "shapes": [_short(row, 10) for row in terms.shapes[column, : terms.sizes[column]]],
        "range": [least, greatest],
        "allowed": allowed and np.clip(allowed, -1e300, 1e300).tolist(),
        "missingCodes": [float(code) for code in gap_codes_of(roles, name)],
    }


def _category(estimator: Equation, column: int, names: tuple[str, ...]) -> Json:
    """In the imputer's order. Terms that are looked up come as each category's own variance."""
    terms, known = estimator.terms_, estimator.categories_[column]
    codes = np.array([known.index(name) if name in known else len(known) for name in names])
    places = terms.code_starts[column] + codes
    found: Json = {"categories": names, "effects": _short(estimator.formula_.by_code[places])}
    if column in terms.looked_up():
        values = np.full((len(names), estimator.n_features_in_), np.nan)
        values[:, column] = codes
        return found | {
            "variances": _short(estimator.uncertainty_.of_effect(terms, column, values))
        }
    shares = _short(terms.shares[terms.span(column)])
    return found | {"terms": terms.code_terms[places].tolist(), "shares": shares}


def _short(values: ArrayLike, digits: int = 7) -> list[float]:
    return [float(f"{value:.{digits}g}") for value in np.asarray(values, float).tolist()]
