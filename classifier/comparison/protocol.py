"""What is compared, and how."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from imblearn.over_sampling import SVMSMOTE, BorderlineSMOTE, RandomOverSampler
from sklearn import ensemble
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from classifier.errors import InputError
from classifier.models import GradientLogistic, ID3Forest, MidpointClassifier
from classifier.phrases import quoted

DUMMY, NO_RESAMPLING = "Dummy", "no resampling"
SVM_SELECTOR_ROWS = 5000  # beyond this, LDA alone ranks the features


class Part(NamedTuple):
    """`make` takes the seed. Beyond `most_rows`, one fit would take minutes or gigabytes."""

    make: Callable[[int], Any]
    most_rows: float = float("inf")


def _ten(kind: Any) -> Part:
    return Part(lambda seed: kind(n_estimators=10, random_state=seed))


PUBLISHED = {
    "Logistic regression": Part(lambda _: LogisticRegression(max_iter=1000)),
    "LDA": Part(lambda _: LinearDiscriminantAnalysis()),
    "Naive Bayes": Part(lambda _: GaussianNB()),
    "Linear SVM": Part(lambda _: SVC(kernel="linear"), 10_000),
    "Nearest neighbours": Part(lambda _: KNeighborsClassifier(), 200_000),
    "Decision tree": Part(lambda seed: DecisionTreeClassifier(random_state=seed)),
    "Random forest": _ten(ensemble.RandomForestClassifier),
    "Bagging": _ten(ensemble.BaggingClassifier),
    "Extra trees": _ten(ensemble.ExtraTreesClassifier),
    "Gradient boosting": _ten(ensemble.GradientBoostingClassifier),
    "Gaussian process": Part(lambda seed: GaussianProcessClassifier(random_state=seed), 3000),
    DUMMY: Part(lambda seed: DummyClassifier(strategy="uniform", random_state=seed)),
}
OURS = {
    "Our midpoint vote": Part(lambda _: MidpointClassifier()),
    "Our logistic regression": Part(lambda seed: GradientLogistic(scaling=None, random_state=seed)),
    "Our ID3 forest": Part(lambda seed: ID3Forest(n_jobs=1, random_state=seed)),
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
    (*OURS, "Logistic regression", "LDA", "Nearest neighbours", "Random forest", DUMMY),
    (NO_RESAMPLING,),
    3,
    2,
)
