"""Multiple imputation by chained equations, with the outcome among the predictors."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from classifier.data.arrays import Floats, Integers
from classifier.inference.sample import Sample
from classifier.inference.terms import Term, encode, owners, standardised

SWEEPS = 5
DONORS = 6
MOST_DONORS = 2000


def imputation_count(sample: Sample) -> int:
    """One stands for a table without gaps."""
    if not sample.gaps.any():
        return 1
    return 20 if sample.values.size <= 500_000 else 10


def impute(
    sample: Sample, terms: Sequence[Term], outcome: Floats, random: np.random.Generator
) -> Floats:
    """One draw of the values in `sample.gaps`. Every feature must have its terms in `terms`.

    Each draw weighs the patients anew (the Bayesian bootstrap). So the draws differ by what is
    unknown about the imputation model too, as Rubin's rules require.
    """
    weights = random.exponential(size=sample.n_patients)[sample.patients]
    weights /= weights.mean()
    owner, values = owners(terms, sample), sample.values.copy()
    # In the order of names, so that the order in which features were chosen does not matter.
    places = sorted(np.flatnonzero(sample.gaps.any(axis=1)), key=sample.names.__getitem__)
    missing, donors = {}, {}
    for place in places:
        missing[place] = np.flatnonzero(sample.gaps[place])
        known = np.flatnonzero(~sample.gaps[place])
        donors[place] = random.choice(known, min(len(known), MOST_DONORS), replace=False)
        values[place, missing[place]] = random.choice(values[place, known], len(missing[place]))
    outcome = (outcome - outcome.mean(axis=1, keepdims=True)) / outcome.std(axis=1, keepdims=True)
    encoded = encode(terms, replace(sample, values=values))
    table = np.ascontiguousarray(np.vstack([encoded, outcome, np.ones(len(weights))]).T)
    products = (table.T * weights) @ table
    # The first sweep uses only what is already imputed. Arbitrary starting values would linger
    # in features that are alike and missing together.
    ready = np.append(~np.isin(owner, places), np.ones(len(outcome) + 1, bool))
    for place in places * (SWEEPS if len(places) > 1 else 1):
        rows, own = missing[place], np.flatnonzero(owner == place)
        takers, givers = table[rows], donors[place]
        weighted = takers.T * weights[rows]
        recorded = products - weighted @ takers
        ready[own] = True
        usable = recorded * np.outer(ready, ready)
        if len(own) == 1:
            slopes = _regress(usable, own)
            chosen = _match(takers @ slopes, table[givers] @ slopes, weights[givers], random)
            drawn = values[place, givers[chosen]]
        else:
            own_terms = [terms[column] for column in own.tolist()]
            levels = [term.level for term in own_terms]
            spare = np.setdiff1d(sample.values[place, ~sample.gaps[place]], np.array(levels))
            drawn = np.array([*levels, spare[0]])[_classify(usable, own, own_terms, takers, random)]
        values[place, rows] = drawn
        for column in own.tolist():
            table[rows, column] = takers[:, column] = standardised(terms[column], drawn)
        products[own] = recorded[own] + (takers[:, own].T * weights[rows]) @ takers
        products[:, own] = products[own].T
    return values[sample.gaps]


def filled(sample: Sample, draw: Floats) -> Sample:
    if not len(draw):
        return sample
    values = sample.values.copy()
    values[sample.gaps] = draw
    return replace(sample, values=values)


def _regress(products: Floats, own: Integers) -> Floats:
    """The slopes of one term on all others, steadied by a light ridge."""
    system, target = products + np.eye(len(products)), products[own[0]].copy()
    system[own] = system[:, own] = target[own] = 0
    system[own, own] = 1
    return np.linalg.solve(system, target)


def _match(
    takers: Floats, givers: Floats, weights: Floats, random: np.random.Generator
) -> Integers:
    """Predictive mean matching: for each taker, one of the givers that are predicted alike."""
    order = givers.argsort()
    ranked, totals = givers[order], np.append(0, weights[order].cumsum())
    first, last = ranked.searchsorted(takers - 1e-9), ranked.searchsorted(takers + 1e-9)
    wider = np.maximum(DONORS - (last - first), 0) // 2
    low, high = totals[np.maximum(first - wider, 0)], totals[np.minimum(last + wider, len(order))]
    drawn = low + random.random(len(takers)) * (high - low)
    return order[np.minimum(totals.searchsorted(drawn, "right"), len(order)) - 1]


def _classify(
    products: Floats,
    own: Integers,
    terms: Sequence[Term],
    takers: Floats,
    random: np.random.Generator,
) -> Integers:
    """A category for each taker, drawn by linear discriminant analysis. The reference is last."""
    centres, scales = np.array([(term.centre, term.scale) for term in terms]).T
    sums = products[own] * scales[:, None] + np.outer(centres, products[-1])
    sums = np.vstack([sums, products[-1] - sums.sum(axis=0)])
    others = np.delete(np.arange(len(products) - 1), own)
    sizes = sums[:, -1].clip(min=1e-9)
    means = sums[:, others] / sizes[:, None]
    within = products[np.ix_(others, others)] - means.T @ sums[:, others] + np.eye(len(others))
    slopes = np.linalg.solve(within / sizes.sum(), means.T)
    scores = takers[:, others] @ slopes - (means.T * slopes).sum(axis=0) / 2 + np.log(sizes)
    return (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
