"""Whether two models really differ in accuracy, judged on the same patients."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import betainc

from classifier.data.arrays import Floats, Integers


def paired_test(first: Floats, second: Floats, patients: Integers) -> tuple[float, float, float]:
    """McNemar's exact test, with one vote a patient. The inputs say how often each row is right.

    Returns the patients on whom only the first is right, only the second, and the p value.
    """
    lead = np.bincount(patients, first - second) / np.maximum(np.bincount(patients), 1)
    wins, losses = float(lead.clip(min=0).sum()), float(-lead.clip(max=0).sum())
    fewer, more = sorted([wins, losses])
    # The binomial tail, in the form that also takes the fractional counts of repeated folds.
    return wins, losses, min(1.0, 2 * float(betainc(more, fewer + 1, 0.5))) if more else 1.0


def all_pairs(right: dict[str, Floats], patients: Integers) -> pd.DataFrame:
    """Every pair of models, with Holm's correction for testing several pairs."""
    pairs = pd.DataFrame(
        [(a, b, *paired_test(right[a], right[b], patients)) for a, b in combinations(right, 2)],
        columns=["first", "second", "only_first", "only_second", "p"],
    ).sort_values("p", kind="stable")
    corrected = pairs["p"].to_numpy(float) * np.arange(len(pairs), 0, -1)
    return pairs.assign(p=np.maximum.accumulate(corrected).clip(max=1)).sort_index()
