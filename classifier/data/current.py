"""The test or score that is used today, to stand beside the models."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from classifier.data.arrays import Floats, Integers
from classifier.data.cells import distinct_texts, match_key
from classifier.data.codes import as_numbers
from classifier.data.vocabulary import disease_by_answer, disease_by_name
from classifier.errors import InputError
from classifier.phrases import quoted

MOST_RESULTS = 12


@dataclass(frozen=True)
class CurrentScale:
    """Which way a test points. Where its values do not say, the table does, to the test's benefit.

    results : for words or two values, all of them, from the least suspicious to the most
    sign : for a score, 1 if higher is worse and otherwise -1
    """

    results: tuple[str, ...] = ()
    sign: int = 1

    @classmethod
    def of(
        cls, column: pd.Series, labels: Integers, gap_codes: tuple[float, ...]
    ) -> "CurrentScale":
        """`labels` are 1 for the disease, 0 without it, and -1 for rows that do not count."""
        numbers = as_numbers(column)
        column = column.mask(np.isin(numbers, gap_codes))
        codes, texts = distinct_texts(column)
        known = (codes >= 0) & (labels >= 0)
        if len(texts) < 2 or len(set(labels[known].tolist())) < 2:
            raise InputError(
                f"{quoted([column.name])} cannot be today's test: it must vary, and be known for "
                "patients with and without the disease. Choose another column."
            )
        if len(texts) > 2 and np.isnan(numbers[known]).mean() < 0.5:
            ranks = pd.Series(numbers[known]).rank().groupby(labels[known]).mean()
            return cls(sign=1 if ranks[1] >= ranks[0] else -1)
        if len(texts) > MOST_RESULTS:
            raise InputError(
                f"{quoted([column.name])} cannot be today's test: it must hold numbers, or at most "
                f"{MOST_RESULTS} different results. Choose another column."
            )
        if len(texts) == 2 and (
            worse := disease_by_name(texts) or disease_by_answer(texts, column.name)
        ):
            return cls(tuple(sorted(texts, key=lambda text: text == worse)))
        rates = pd.Series(labels[known]).groupby(codes[known]).mean().sort_values(kind="stable")
        return cls(tuple(texts[code] for code in rates.index))

    def scores(self, column: pd.Series, gap_codes: tuple[float, ...] = ()) -> Floats:
        """Higher for the disease, and NaN where the result is missing or unknown."""
        if not self.results:
            numbers = as_numbers(column)
            return np.where(np.isin(numbers, gap_codes), np.nan, self.sign * numbers)
        places = {match_key(result): place for place, result in enumerate(self.results)}
        codes, texts = distinct_texts(column)
        return np.array([*(places.get(match_key(text), np.nan) for text in texts), np.nan])[codes]

    def calls(self, column: pd.Series) -> Integers | None:
        """For a test with two results: 1 for positive, 0 for negative, -1 where there is none."""
        if len(self.results) != 2:
            return None
        return np.nan_to_num(self.scores(column), nan=-1).astype(np.intp)
