"""Which categories an estimator knows."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classifier.data.matrix import FeatureMatrix

Categories = dict[int, list[str]]

# With one code for every other category and one for missing, a category fits in a byte.
MAX_CATEGORIES = 254


def commonest_categories(matrix: FeatureMatrix) -> Categories:
    """In alphabetical order. Among equally common texts, those met first are kept."""
    found = {}
    for (column, texts), codes in zip(matrix.categories.items(), matrix.codes, strict=True):
        sizes = np.bincount(codes + 1)[1:]
        if len(used := sizes.nonzero()[0]) > MAX_CATEGORIES:
            used = pd.unique(codes[codes >= 0])
            used = used[np.argsort(-sizes[used], kind="stable")[:MAX_CATEGORIES]]
        found[column] = sorted(sorted(texts[code] for code in used.tolist()), key=str.casefold)
    return found


def forget_unused(values: NDArray[np.float64], categories: Categories) -> Categories:
    """The categories that occur in `values`, whose codes are renumbered in place to match."""
    found = {}
    for column, known in categories.items():
        codes = np.fmin(values[:, column], len(known) + 1).astype(np.intp)
        used = np.bincount(codes, minlength=len(known))[: len(known)] > 0
        found[column] = [text for text, occurs in zip(known, used, strict=True) if occurs]
        values[:, column] = np.append(used.cumsum() - 1, [used.sum(), np.nan])[codes]
    return found
