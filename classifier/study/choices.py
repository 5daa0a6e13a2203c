"""Everything that the user decided. Results follow from this value and the tables alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from classifier.comparison.recipe import Recipe
from classifier.data.column_choices import ColumnChoices
from classifier.data.matching import Answers
from classifier.data.reading import ReadOptions
from classifier.data.split import SplitPlan
from classifier.data.words import Words
from classifier.evaluation.sample_size import CAUTIOUS_SHARE
from classifier.kinds.training import Settings
from classifier.study.model import Threshold
from classifier.study.predictor_choices import PredictorChoices


@dataclass(frozen=True)
class Adopted:
    """What was taken over from Compare or Predictors, which saw the training rows of one split.

    On another split it would have seen test rows, so it holds only under `columns` and `plan`.

    by_fewest : whether the signature is the fewest features, and not a comparison's
    """

    columns: ColumnChoices | None
    plan: SplitPlan
    signature: tuple[str, ...] | None = None
    winner: Recipe | None = None
    by_fewest: bool = False


@dataclass(frozen=True)
class Choices:
    """The decisions that make a study. A study file keeps them.

    reading : how the table's file is read
    columns : the role of each column; None where a cohort or a study file has settled them
    words : the user's own names and units; None takes those that come with the file
    thresholds : by model; one that is not named diagnoses by default
    middle_zone : the risks between which the recommended model says "uncertain"
    final : whether the models are refitted on all patients
    test_answers, external_answers : how the separate test file and the external file are read
    own_test_ids : whether the test file numbers its patients afresh; None asks where it seems so
    folds, repeats : of the cross-validation; None suits them to the table's size
    explained : the strength of the features that the sample size assumes
    weights, rank_by : how a comparison is ranked
    """

    reading: ReadOptions = field(default_factory=ReadOptions)
    columns: ColumnChoices | None = None
    words: Words | None = None
    plan: SplitPlan = field(default_factory=SplitPlan)
    settings: Settings = field(default_factory=Settings)
    thresholds: Mapping[str, Threshold] = field(default_factory=dict)
    middle_zone: tuple[float, float] | None = None
    final: bool = False
    adopted: Adopted | None = None
    test_answers: Answers = field(default_factory=Answers)
    own_test_ids: bool | None = None
    external_answers: Answers = field(default_factory=Answers)
    folds: int | None = None
    repeats: int | None = None
    explained: float = CAUTIOUS_SHARE
    report_cross_validation: bool = True
    weights: Mapping[str, float] = field(default_factory=dict)
    rank_by: str = "mlcps"
    predictors: PredictorChoices = field(default_factory=PredictorChoices)

    def __repr__(self) -> str:
        return f"<Choices: {self.plan}, {self.settings}>"

    @property
    def in_force(self) -> Adopted:
        """What was adopted, if it holds for the present columns and split."""
        adopted, basis = self.adopted, (self.columns, self.plan)
        return adopted if adopted and (adopted.columns, adopted.plan) == basis else Adopted(*basis)
