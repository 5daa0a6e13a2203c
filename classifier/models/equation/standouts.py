"""A few strong terms among very many useless ones, as in a gene table.

The scale that all share is then tiny, and would hold the few down with the rest. So each term has
a small chance of a wide prior. How many have one, and how wide, is averaged over the evidence.
"""

from typing import NamedTuple

import numpy as np

from classifier.data.arrays import Floats

WIDTHS = 4.0 ** np.arange(-2, 2)[:, np.newaxis]  # the wide prior's possible variances
MOST_SHARE = 0.05  # of the terms, that may be expected to stand out
FIRST_STEP, SLOWING = 0.5, 0.9  # all terms move at once, so they would overshoot together
LEAST_DISPERSION = 0.5
FREEST = 0.95


class Verdicts(NamedTuple):
    """What the rows say of each term, after all other terms have had their say.

    kept : the share of its unshrunk weight that the fit left it.
    narrow, wide : that share under its ordinary prior, and under each of WIDTHS.
    ratios : (widths, terms), how much likelier the rows are under a wide prior.
    """

    precisions: Floats
    z_squared: Floats
    kept: Floats
    narrow: Floats
    wide: Floats
    ratios: Floats

    @classmethod
    def of(
        cls, weights: Floats, determined: Floats, variances: Floats, ordinary: Floats
    ) -> "Verdicts":
        """From a fit under `variances`, of which the data removed the shares `determined`."""
        kept = determined.clip(1e-12, 1 - 1e-9)
        precisions = kept / (1 - kept) / variances
        z_squared = weights**2 / (variances * kept * (1 - kept))
        narrow, wide = (1 - 1 / (1 + each * precisions) for each in (ordinary, ordinary + WIDTHS))
        # Laplace's approximation overstates the noise in a good fit. The useless terms show it.
        z_squared /= np.clip(np.minimum(z_squared * (1 - narrow), 9).mean(), LEAST_DISPERSION, 1)
        logs = (z_squared * (wide - narrow) + np.log((1 - wide) / (1 - narrow))) / 2
        return cls(precisions, z_squared, kept, narrow, wide, np.exp(np.minimum(logs, 200)))

    def weigh(self) -> tuple[float, Floats]:
        """The log Bayes factor for any standouts, and each term's chance of each width."""
        size = len(self.kept)
        counts = 3.0 ** np.arange(np.log(max(MOST_SHARE * size, 2)) / np.log(3))
        shares = counts[:, np.newaxis, np.newaxis] / size
        either = 1 - shares + shares * self.ratios
        evidence = np.log(either).sum(axis=2, keepdims=True)
        beliefs = np.exp(evidence - evidence.max())
        chances = self.ratios * (beliefs / beliefs.sum() * shares / either).sum(axis=0)
        return float(evidence.max() + np.log(beliefs.mean())), chances


class Standouts:
    """What to add to each term's ordinary prior variance.

    extra : (terms,), so that its weight comes out as the mean over both priors.
    doubt : (terms,), further, so that its variance does too.
    """

    def __init__(self, size: int) -> None:
        self.extra, self.doubt, self._step = np.zeros(size), np.zeros(size), FIRST_STEP

    def update(self, verdicts: Verdicts) -> None:
        precisions, z_squared, kept, narrow, wide, _ = verdicts
        chances, gains = verdicts.weigh()[1], wide - narrow
        gain = (chances * gains).sum(axis=0)
        spread = (chances * gains**2).sum(axis=0) - gain**2
        kept = np.maximum(kept + self._step * (narrow + gain - kept), narrow)
        free = np.maximum(np.minimum(kept + z_squared * spread, FREEST), kept)
        self.extra = (1 / (1 - kept) - 1 / (1 - narrow)) / precisions
        self.doubt = (1 / (1 - free) - 1 / (1 - kept)) / precisions
        self._step *= SLOWING
