"""How a study was set up, and its models: all that is needed to diagnose, with no patient in it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from classifier.data.arrays import Mask
from classifier.data.cohort import Cohort
from classifier.data.imputation import Imputer
from classifier.data.matching import Terms
from classifier.data.roles import Roles
from classifier.data.sketch import sketch
from classifier.data.split import SplitPlan, make_split
from classifier.kinds.base import About, Case
from classifier.kinds.training import Settings, Trainer
from classifier.study import format_1
from classifier.study.averaging import Averager
from classifier.study.model import OWN_RULE, FittedModel, Threshold, Verdicts, checked_thresholds
from classifier.study.recommendation import Recommendation
from classifier.study.second_follow_up import long_follow_up

UNCERTAIN = "uncertain: test further"


@dataclass(frozen=True, repr=False)
class Design(Terms):
    """The terms of a study, and how it was trained.

    class_sizes : of the training rows
    selected_from : the roles before a signature narrowed the features
    by_fewest : as in `Cohort`
    sketch : recognises the training patients as a group
    final : whether the models were refitted on all patients, so that none is left to test
    long_follow_up : a time that a tenth reach, by which a second table's other unit is noticed
    """

    fingerprint: str
    class_sizes: tuple[int, ...]
    plan: SplitPlan
    settings: Settings
    selected_from: Roles | None = None
    by_fewest: bool = False
    sketch: bytes = b""
    final: bool = False
    long_follow_up: float = 0.0

    @classmethod
    def of_training(cls, trainer: Trainer, plan: SplitPlan, settings: Settings) -> "Design":
        cohort, split = trainer.cohort, trainer.split
        return cls(
            **vars(Terms.of(cohort, split.learning)),
            fingerprint=cohort.fingerprint,
            class_sizes=trainer.class_sizes,
            plan=plan,
            settings=settings,
            selected_from=cohort.candidates.roles if cohort.candidates else None,
            by_fewest=cohort.by_fewest,
            sketch=sketch(trainer.imputer.encode(cohort.matrix), split.before_test),
            final=not len(split.test),
            long_follow_up=long_follow_up(cohort.follow_up.take(split.learning))
            if cohort.follow_up
            else 0.0,
        )

    @property
    def about(self) -> About:
        unit = self.roles.horizon.unit if self.roles.horizon else ""
        return About(self.classes.names, self.units, frozenset(self.profile.yes_no), unit)

    @property
    def table_roles(self) -> Roles:
        """The roles under the file's own names, before any signature."""
        return self.filed.roles if self.filed else self.selected_from or self.roles

    @property
    def allows_folds(self) -> bool:
        """A comparison's signature has seen the folds' patients, and is too slow to select anew."""
        return self.by_fewest or not self.selected_from

    def trainer(self, table: pd.DataFrame) -> Trainer:
        """The cohort and the split that this design had, from its own table."""
        cohort = Cohort.from_roles(table, self.table_roles).in_words(self.words)
        # Whatever the test rows are, this split was accepted once.
        split = make_split(cohort, replace(self.plan, test_file=True))
        if self.selected_from:
            cohort = cohort.narrowed(self.roles.features, self.by_fewest)
        trainer = Trainer(cohort, split, self.plan.seed)
        return trainer.on_everyone() if self.final else trainer


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """Fitted models that diagnose together. Only a file of format 1 has no imputer.

    middle_zone : the risks between which the recommended model says "uncertain"
    """

    design: Design
    fitted: dict[str, FittedModel]
    imputer: Imputer | None
    recommendation: Recommendation
    middle_zone: tuple[float, float] | None = None

    @property
    def recommended(self) -> str:
        """The name of the model to use."""
        return self.recommendation.model

    @property
    def printable(self) -> FittedModel | None:
        """The model that is an equation, if there is one."""
        return next((each for each in self.fitted.values() if each.kind.is_preferred), None)

    @property
    def models(self) -> dict[str, Any]:
        """The estimators, by name."""
        return {name: model.estimator for name, model in self.fitted.items()}

    @property
    def titles(self) -> dict[str, str]:
        return {name: model.kind.title for name, model in self.fitted.items()}

    @property
    def thresholds(self) -> dict[str, Threshold]:
        """Those that are not the method's own rule."""
        return {name: m.threshold for name, m in self.fitted.items() if m.threshold != OWN_RULE}

    @cached_property
    def cautions(self) -> tuple[str, ...]:
        """Why some model should not be relied on."""
        own = (model.kind.caution(model.estimator) for model in self.fitted.values())
        return tuple(filter(None, (self.recommendation.caution, *own)))

    @cached_property
    def importances(self) -> pd.Series:
        """How much the models lean on each feature, as far as any can tell."""
        told = [model.kind.importances(model.estimator) for model in self.fitted.values()]
        total = sum(each for each in told if each is not None)
        return pd.Series(total, self.design.roles.features, float)

    def describe_threshold(self, model: str) -> str:
        """From what risk a model diagnoses the disease, and why."""
        checked_thresholds({model: OWN_RULE}, self.fitted, True)
        return self.fitted.get(model, self.fitted[self.recommended]).describe_threshold()

    def predict(self, features: pd.DataFrame) -> dict[str, Verdicts]:
        """Each model's verdicts on prepared features. Every page and export goes through here."""
        if self._averager is None:
            return {name: m.judge(m.output(features)) for name, m in self.fitted.items()}
        outputs = self._averager.outputs(features)
        return {name: model.judge(outputs[name]) for name, model in self.fitted.items()}

    def lead(self, features: pd.DataFrame, verdicts: dict[str, Verdicts]) -> pd.DataFrame:
        """The recommended model's diagnosis, risk and interval, from what `predict` gave."""
        own, names = verdicts[self.recommended], (*self.design.classes.names, UNCERTAIN)
        low, high = self.fitted[self.recommended].interval(features, own)
        called, risk = own.called, own.risk
        if self.middle_zone:
            inside = (risk >= self.middle_zone[0]) & (risk < self.middle_zone[1])
            called = np.where(inside, len(names) - 1, called)
        diagnoses = pd.array(names, dtype="str").take(called)
        return pd.DataFrame({"diagnosis": diagnoses, "risk": risk, "low": low, "high": high})

    def undecided(self, features: pd.DataFrame) -> Mask:
        """The rows whose gaps cannot be averaged over, and could change a diagnosis."""
        if self.imputer:
            return np.zeros(len(features), bool)
        return format_1.could_change(self.fitted, self.design.profile, features)

    def case(self, row: pd.DataFrame) -> Case:
        """One prepared row, as the models see it."""
        known = self.design.profile.categories
        unseen = [name for name in known if row[name].iloc[0] not in known[name]]
        row = row.assign(**{name: row[name].cat.set_categories([]) for name in unseen})
        drawn = row
        if self.imputer and self.imputer.gaps(values := self.imputer.encode(row)).any():
            drawn = self.imputer.draw(values).to_frame()
        return Case(row, drawn, self.design.about)

    def most_telling(self, row: pd.DataFrame) -> str | None:
        """The missing value of one patient that would tell most."""
        return self._averager.most_telling(row) if self._averager else None

    @cached_property
    def _averager(self) -> Averager | None:
        return (
            Averager(self.fitted, self.imputer, self.design.class_sizes) if self.imputer else None
        )
