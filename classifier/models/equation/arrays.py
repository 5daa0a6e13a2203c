"""An equation as plain numeric arrays, and back. None has an entry for each patient."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.data.arrays import Floats
from classifier.models.equation.learning import find_code_starts, lay_out
from classifier.models.equation.splines import LARGEST
from classifier.models.equation.terms import (
    FIRST_KNOT,
    HIGH,
    KNOTS,
    LOW,
    ORIGIN,
    PIECES,
    SHAPES,
    SHIFT,
    SPAN,
    Terms,
)
from classifier.models.equation.uncertainty import Uncertainty

Arrays = Mapping[str, NDArray[Any]]
LARGEST_WEIGHT = 1e30  # far above any that is fitted, and far below what could overflow a score


def take_apart(
    terms: Terms, intercept: float, weights: Floats, uncertainty: Uncertainty
) -> dict[str, NDArray[Any]]:
    """Every array holds float64 or int64."""
    places = terms.code_terms - np.repeat(terms.firsts, np.diff(terms.code_starts))
    return {
        "axes": terms.axes,
        "shapes": terms.shapes,
        "sizes": terms.sizes,
        "looked_up": np.isin(np.arange(len(terms.sizes)), terms.looked_up()).astype(np.int64),
        "has_gap": (terms.gaps >= 0).astype(np.int64),
        "places": np.where(terms.code_terms < 0, -1, places),
        "shares": terms.shares,
        "intercept": np.array([intercept]),
        "weights": weights,
        **uncertainty._asdict(),
        "floor": np.array([uncertainty.floor]),
    }


def put_together(
    arrays: Arrays, category_counts: dict[int, int]
) -> tuple[Terms, float, Floats, Uncertainty]:
    """The inverse of `take_apart`. The kernels check no index, so everything is checked here."""
    terms = _terms(arrays, category_counts)
    size, signs = len(terms.shares), _take(arrays, "signs", -1)
    uncertainty = Uncertainty(
        float(_take(arrays, "floor", 1)[0]),
        _take(arrays, "centre", terms.n_dense),
        _take(arrays, "variances", size),
        _take(arrays, "factors", len(signs), terms.n_dense),
        signs,
    )
    _require(uncertainty.floor > 0 and (uncertainty.variances >= 0).all(), "variances")
    _require(np.abs(signs) == 1, "signs")
    intercept = float(_take(arrays, "intercept", 1)[0])
    return terms, intercept, _take(arrays, "weights", size), uncertainty


def take_baseline(arrays: Arrays, size: int) -> tuple[float, Floats]:
    """A Cox equation's horizon, and its baseline, which rises to 1."""
    horizon, baseline = float(_take(arrays, "horizon", 1)[0]), _take(arrays, "baseline", size)
    _require(horizon > 0, "horizon")
    _require((np.diff(baseline, prepend=0) >= 0).all() and baseline[-1] == 1, "baseline")
    return horizon, baseline


def _terms(arrays: Arrays, category_counts: dict[int, int]) -> Terms:
    sizes = _take(arrays, "sizes", -1, dtype=np.int64)
    n_features = len(sizes)
    _require(all(0 <= column < n_features for column in category_counts), "sizes")
    code_starts = find_code_starts(category_counts, n_features)
    n_codes = np.diff(code_starts)
    _require(
        (sizes >= 0) & (sizes <= np.where(n_codes > 0, np.minimum(n_codes, 255), SHAPES)), "sizes"
    )
    looked_up = _take(arrays, "looked_up", n_features, dtype=np.int64) != 0
    _require(n_codes[looked_up] > 0, "looked_up")
    places = _take(arrays, "places", code_starts[-1], dtype=np.int64)
    _require((places >= -1) & (places < np.repeat(sizes, n_codes)), "places")
    terms = lay_out(
        _axes(_take(arrays, "axes", n_features, FIRST_KNOT + KNOTS, largest=LARGEST * 2)),
        _take(arrays, "shapes", n_features, SHAPES, PIECES),
        sizes,
        looked_up,
        _take(arrays, "has_gap", n_features, dtype=np.int64) != 0,
        code_starts,
        places,
    )
    shares = _take(arrays, "shares", len(terms.shares), largest=1 + 1e-9)
    _require(shares >= 0, "shares")
    return terms._replace(shares=shares)


def _axes(axes: Floats) -> Floats:
    """Both limits must fall within 0..1, like the knots."""
    limits, shifts = axes[:, [LOW, HIGH]], axes[:, [SHIFT]]
    with np.errstate(all="ignore"):
        ends = np.where(shifts >= 0, np.log(limits + shifts), limits)
        positions = np.hstack([(ends - axes[:, [ORIGIN]]) / axes[:, [SPAN]], axes[:, FIRST_KNOT:]])
    _require(np.abs(positions - 0.5) < 0.501, "axes")
    _require((axes[:, LOW] <= axes[:, HIGH]) & (axes[:, SPAN] > 0), "axes")
    return axes


def _take(
    arrays: Arrays, key: str, *shape: int, dtype: Any = np.float64, largest: float = LARGEST_WEIGHT
) -> NDArray[Any]:
    """A length of -1 allows any."""
    _require(key in arrays, key)
    array = arrays[key]
    _require(array.dtype == dtype and array.ndim == len(shape), key)
    _require([size in (-1, found) for size, found in zip(shape, array.shape, strict=True)], key)
    _require(np.abs(array) <= largest, key)
    return np.array(array, order="C")


def _require(conditions: Any, key: str) -> None:
    if not np.all(conditions):
        raise ValueError(f"The equation's {key} are not those of a fitted model.")
