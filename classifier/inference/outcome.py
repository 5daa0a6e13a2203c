"""What became of the rows of a sample: a diagnosis, or an event by the horizon."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classifier.data.arrays import Floats, Mask
from classifier.data.cohort import Cohort
from classifier.data.follow_up import FollowUp
from classifier.errors import InputError
from classifier.inference.cox import Cox
from classifier.inference.family import Family
from classifier.inference.logistic import Logistic
from classifier.inference.sample import Sample
from classifier.phrases import quoted


@dataclass(frozen=True, eq=False)
class Outcome:
    """The censored are not `diseased`, but nor are they `well`, and their weight is 0."""

    diseased: Mask
    classes: tuple[str, ...] = ()
    follow_up: FollowUp | None = None

    @classmethod
    def of(cls, cohort: Cohort, sample: Sample) -> "Outcome":
        """The cohort must have two classes."""
        if not cohort.classes.two_groups:
            raise InputError(
                f"Column {quoted([cohort.roles.label])} has {len(cohort.classes.names)} classes, "
                "and this analysis compares two groups. Choose which classes count as the disease."
            )
        follow_up = cohort.follow_up and cohort.follow_up.take(sample.rows)
        return cls(cohort.labels[sample.rows] == 1, cohort.classes.names, follow_up)

    def only(self, rows: Mask) -> "Outcome":
        """Some rows, whose weights are learned from them alone."""
        follow_up = self.follow_up and self.follow_up.take(rows)
        return Outcome(self.diseased[rows], self.classes, follow_up)

    @cached_property
    def family(self) -> Family:
        return Cox(self.follow_up) if self.follow_up else Logistic(self.diseased, self.classes)

    @cached_property
    def known(self) -> Mask:
        return self.follow_up.known if self.follow_up else np.ones(len(self.diseased), bool)

    @property
    def well(self) -> Mask:
        return self.known & ~self.diseased

    @cached_property
    def weights(self) -> Floats:
        """How many rows each one stands for."""
        return self.follow_up.weights() if self.follow_up else np.ones(len(self.diseased))

    def weights_within(self, rows: Mask) -> Floats:
        """The weights that these rows alone give, and 0 for the others."""
        weights = rows.astype(float)
        if self.follow_up:
            weights[rows] = self.follow_up.weights(rows)
        return weights
