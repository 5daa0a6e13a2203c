"""What is compared, and how."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple

from imblearn.over_sampling import SVMSMOTE, BorderlineSMOTE, RandomOverSampler
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from classifier.comparison import trees
from classifier.comparison.boosting import Boosting
from classifier.comparison.gaussian_process import GaussianProcess
from classifier.comparison.recipe import DESCENT, FOREST, MIDPOINT, NO_RESAMPLING
from classifier.errors import InputError
from classifier.phrases import quoted

DUMMY = "Dummy"
SVM_SELECTOR_ROWS = 5000  # beyond this, LDA alone ranks the features


class Part(NamedTuple):
    """`make` takes the seed. Beyond `most_rows`, one fit would take minutes or gigabytes."""

    make: Callable[[int], Any]
    most_rows: float = float("inf")


def _ten(kind: Callable[[int, int], Any]) -> Part:
    return Part(lambda seed: kind(10, seed))


def _models() -> Any:
    """Imported when needed, so that workers start sooner without them."""
    return import_module("classifier.models")


PUBLISHED = {
    "Logistic regression": Part(lambda _: LogisticRegression(max_iter=1000)),
    "LDA": Part(lambda _: LinearDiscriminantAnalysis()),
    "Naive Bayes": Part(lambda _: GaussianNB()),
    "Linear SVM": Part(lambda _: SVC(kernel="linear"), 10_000),
    "Nearest neighbours": Part(lambda _: KNeighborsClassifier(), 200_000),
    "Decision tree": Part(trees.decision_tree),
    "Random forest": _ten(trees.random_forest),
    "Bagging": _ten(trees.bagging),
    "Extra trees": _ten(trees.extra_trees),
    "Gradient boosting": _ten(Boosting),
    "Gaussian process": Part(lambda _: GaussianProcess(), 3000),
    DUMMY: Part(lambda seed: DummyClassifier(strategy="uniform", random_state=seed)),
}
# The study's own. Their names set them apart from the published ones of the same family.
OURS = {
    MIDPOINT: Part(lambda _: _models().MidpointClassifier()),
    DESCENT: Part(lambda seed: _models().GradientLogistic(scaling=None, random_state=seed)),
    FOREST: Part(lambda seed: _models().ID3Forest(n_jobs=1, random_state=seed)),
}
ALGORITHMS = PUBLISHED | OURS
RESAMPLERS = {
    "borderline SMOTE": Part(
        lambda seed: BorderlineSMOTE(k_neighbors=2, random_state=seed), 200_000
    ),
    "SVM SMOTE": Part(lambda seed: SVMSMOTE(k_neighbors=3, random_state=seed), 10_000),
    "random oversampling": Part(lambda seed: RandomOverSampler(random_state=seed)),
    NO_RESAMPLING: Part(lambda _: None),
}


@dataclass(frozen=True)
class Protocol:
    """By default the published one: 12 algorithms x 3 resamplers, 3 folds x 10 repeats."""

    algorithms: tuple[str, ...] = tuple(PUBLISHED)
    resamplers: tuple[str, ...] = tuple(RESAMPLERS)[:3]
    folds: int = 3
    repeats: int = 10
    seed: int = 0

    def __post_init__(self) -> None:
        for chosen, known in ((self.algorithms, ALGORITHMS), (self.resamplers, RESAMPLERS)):
            if unknown := [name for name in chosen if name not in known]:
                raise InputError(f"There is no {quoted(unknown)}. Choose from {quoted(known, 20)}.")
        if not (self.algorithms and self.resamplers):
            raise InputError("Choose at least one algorithm and one way of resampling.")
        if self.folds < 2 or self.repeats < 1:
            raise InputError("A comparison needs at least 2 folds and 1 repeat.")


QUICK = Protocol(
    (*OURS, "LDA", "Naive Bayes", "Nearest neighbours", "Gradient boosting", DUMMY),
    (NO_RESAMPLING,),
    3,
    2,
)
