"""Fitting one of the three models to the training rows of a split."""

from dataclasses import dataclass, replace
from typing import Any

from classifier.compute import Progress, map_watched, thread_count, unwatched
from classifier.data.cohort import Cohort
from classifier.data.patients import Integers
from classifier.data.split import Split
from classifier.errors import InputError
from classifier.models import GradientLogistic, ID3Forest, MidpointClassifier
from classifier.models.base import TableClassifier
from classifier.models.logistic import SCALINGS

MODELS = ("midpoint", "logistic", "forest")
MAX_EPOCHS = 100_000
MAX_TREES = 2_000


@dataclass(frozen=True)
class Settings:
    """The sliders. Scaling "auto" takes the lower validation cost; M "oob" the lower error."""

    learning_rate: float = 0.2
    epochs: int = 5000
    scaling: str = "auto"
    l2: float = 0.0
    trees: int = 100
    max_features: int | str = "oob"

    def __post_init__(self) -> None:
        if not (1 <= self.epochs <= MAX_EPOCHS and 1 <= self.trees <= MAX_TREES):
            raise InputError(f"Give 1 to {MAX_EPOCHS:,} epochs and 1 to {MAX_TREES:,} trees.")
        if self.scaling not in ("auto", *SCALINGS):
            raise InputError(f'scaling is {self.scaling!r}. Give "auto", "minmax" or "standard".')

    def of(self, model: str) -> tuple[Any, ...]:
        """The settings that one model depends on."""
        logistic = (self.learning_rate, self.epochs, self.scaling, self.l2)
        return {"logistic": logistic, "forest": (self.trees, self.max_features)}.get(model, ())


def model_names(n_classes: int) -> tuple[str, ...]:
    """Only the forest can tell more than two classes apart."""
    return MODELS if n_classes == 2 else ("forest",)


def unfitted(model: str, settings: Settings, seed: int, n_jobs: int = -1) -> Any:
    """The estimator that the settings describe."""
    if model == "logistic":
        return GradientLogistic(
            settings.learning_rate, settings.epochs, settings.scaling, settings.l2, seed
        )
    if model == "forest":
        return ID3Forest(settings.trees, settings.max_features, True, n_jobs, seed, oob_score=True)
    return MidpointClassifier()


@dataclass(frozen=True, eq=False)
class Trainer:
    """What fitting needs besides the settings. It never looks at the split's test rows."""

    cohort: Cohort
    split: Split
    seed: int
    n_jobs: int = -1

    def fit(
        self, model: str, settings: Settings, progress: Progress = unwatched
    ) -> TableClassifier:
        if model == "logistic":
            return self._logistic(settings, progress)
        rows, estimator = self.split.learning, unfitted(model, settings, self.seed, self.n_jobs)
        if model == "midpoint":
            return estimator.fit(*self.data(rows))
        return estimator.fit(*self.data(rows), self.cohort.groups[rows], progress)

    def data(self, rows: Integers) -> tuple[Any, Integers]:
        """The features and diagnoses of some rows."""
        return self.cohort.features.take(rows), self.cohort.labels[rows]

    def _logistic(self, settings: Settings, progress: Progress) -> GradientLogistic:
        training = self.data(self.split.train)
        validation = self.data(self.split.validation) if len(self.split.validation) else ()

        def descend(scaling: str, progress: Progress) -> GradientLogistic:
            model = unfitted("logistic", replace(settings, scaling=scaling), self.seed)
            return model.fit(*training, *validation, progress=progress)

        scalings = SCALINGS if settings.scaling == "auto" else (settings.scaling,)
        fits = map_watched(descend, scalings, thread_count(self.n_jobs), progress)
        return min(fits, key=lambda model: model.history_["validation_cost"].iloc[-1])
