"""The terms of a regression: one for a number, and one for each category but the reference."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from classifier.data.arrays import Floats, Integers
from classifier.data.cells import match_key
from classifier.errors import InputError
from classifier.inference.sample import Sample
from classifier.phrases import quoted

_NO_FINDING = ("no", "n", "false", "none", "never", "absent", "negative", "normal", "0")


class Term(NamedTuple):
    """A number, or with a `level`, whether the feature has that value.

    A regression sees it less `centre` and divided by `scale`, which is 0 for a constant.
    `whole` says that a number has no fractions.
    """

    name: str
    feature: str
    centre: float = 0.0
    scale: float = 0.0
    level: float | None = None
    category: str = ""
    reference: str = ""
    whole: bool = False


def make_terms(sample: Sample, references: Mapping[str, Any]) -> list[Term]:
    """The terms of all features. A feature that never varies keeps one, with no scale."""
    terms = []
    for name, values in zip(sample.names, sample.values, strict=True):
        known = values[~np.isnan(values)]
        if not len(known) or known.min() == known.max():
            terms.append(Term(name, name))
        elif name in sample.categories:
            terms += _indicators(name, known, sample.categories[name], references.get(name))
        elif ((known == 0) | (known == 1)).all():
            wanted = references.get(name)
            if wanted in (0, 1):
                wanted = ("no", "yes")[int(wanted)]
            (term,) = _indicators(name, known, ("no", "yes"), wanted)
            terms.append(term._replace(name=name))
        elif name in references:
            raise InputError(
                f"Column {quoted([name])} holds numbers, so it has no reference category. Give "
                "it a step, or list it as categorical."
            )
        else:
            whole = bool((known == known.round()).all())
            terms.append(Term(name, name, float(known.mean()), float(known.std()), whole=whole))
    return terms


def owners(terms: Sequence[Term], sample: Sample) -> Integers:
    """The place in the sample of each term's feature."""
    places = {name: place for place, name in enumerate(sample.names)}
    return np.array([places[term.feature] for term in terms], np.intp)


def encode(terms: Sequence[Term], sample: Sample) -> Floats:
    """The standardised terms, (terms, rows). Gaps stay NaN."""
    encoded = sample.values[owners(terms, sample)]
    for term, values in zip(terms, encoded, strict=True):
        values[:] = standardised(term, values)
    return encoded


def standardised(term: Term, values: Floats) -> Floats:
    if term.level is not None:
        values = np.where(np.isnan(values), np.nan, values == term.level)
    return (values - term.centre) / term.scale


def _indicators(name: str, known: Floats, categories: Sequence[str], wanted: Any) -> list[Term]:
    shares = np.bincount(known.astype(np.intp)) / len(known)
    present = {categories[level]: level for level in np.flatnonzero(shares).tolist()}
    keys = {match_key(category): category for category in present}
    if wanted is None:
        commonest = categories[int(shares.argmax())]
        reference = next((keys[word] for word in _NO_FINDING if word in keys), commonest)
    elif match_key(wanted) in keys:
        reference = keys[match_key(wanted)]
    else:
        raise InputError(
            f"No row in use has {quoted([wanted])} in {quoted([name])}. Choose its reference "
            f"from {quoted(present, 12)}."
        )
    scales = np.sqrt(shares * (1 - shares))
    return [
        Term(f"{name}: {category}", name, shares[level], scales[level], level, category, reference)
        for category, level in present.items()
        if category != reference
    ]
