"""One model's part of a study file, handed out only as the type and shape that is asked for."""

from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from classifier.data.roles import Roles
from classifier.kinds.training import Settings
from classifier.models.base import TableClassifier
from classifier.models.encoding import MAX_CATEGORIES

Estimator = TypeVar("Estimator", bound=TableClassifier)


def require(condition: Any) -> None:
    """Refuse the file unless this holds."""
    if not condition:
        raise ValueError("The study file contradicts itself.")


@dataclass(frozen=True)
class Shelf:
    """What `to_arrays` gave, with what else the file says about the study."""

    items: dict[str, Any]
    roles: Roles
    n_classes: int
    settings: Settings
    seed: int

    def array(
        self, key: str, *shape: int, dtype: Any = np.float64, finite: bool = True
    ) -> NDArray[Any]:
        """A length of -1 allows any."""
        array = self.items[key]
        require(isinstance(array, np.ndarray) and array.dtype == dtype and array.ndim == len(shape))
        require(all(want in (-1, got) for want, got in zip(shape, array.shape, strict=True)))
        require(not finite or np.isfinite(array).all())
        return array

    def value(self, key: str, kind: Any) -> Any:
        """A JSON value of the given type. One that is absent counts as None."""
        return msgspec.convert(self.items.get(key), kind, str_keys=True)

    def knowing_the_table(self, estimator: Estimator) -> Estimator:
        """An unfitted estimator, given the features, categories and classes of its fit."""
        features, categorical = self.roles.features, set(self.roles.categorical)
        categories = self.value("categories", dict[int, list[str]])
        require(list(categories) == [at for at, name in enumerate(features) if name in categorical])
        require(all(len(known) <= MAX_CATEGORIES for known in categories.values()))
        estimator.categories_, estimator.classes_ = categories, np.arange(self.n_classes)
        estimator.n_features_in_ = len(features)
        estimator.feature_names_in_ = np.array(features, object)
        return estimator
