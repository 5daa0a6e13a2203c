"""A comparison's winner, as a kind of model."""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import expit

from classifier.blocks import Block, Paragraph
from classifier.compute import Progress
from classifier.data.matrix import FeatureMatrix
from classifier.kinds.base import About, Case, ModelKind, Raw, Reasons
from classifier.kinds.shelf import Shelf
from classifier.kinds.training import Settings, Trainer
from classifier.phrases import counted, quoted

if TYPE_CHECKING:
    from classifier.comparison.fitted import FittedPipeline


class Pipeline(ModelKind):
    """Only a pickle could hold its scikit-learn models, so a file keeps its recipe instead."""

    name, title, position = "winner", "Comparison's winner", 50
    in_cross_validation = (
        "The comparison's winner was chosen on most of these same patients, so its figures here "
        "are somewhat optimistic."
    )

    def is_wanted(self, settings: Settings) -> bool:
        return settings.winner is not None

    def settings_used(self, settings: Settings) -> Any:
        return settings.winner

    def fit(self, trainer: Trainer, settings: Settings, progress: Progress) -> "FittedPipeline":
        from classifier.comparison.fitted import fit_pipeline  # slow, so only when it is needed
        from classifier.comparison.run import require_outcomes

        assert settings.winner
        require_outcomes(trainer.cohort)
        features, labels = trainer.without_gaps(trainer.split.learning)
        return fit_pipeline(
            settings.winner, features.to_frame(), labels, trainer.seed, lambda: progress(0.5)
        )

    def output(self, estimator: "FittedPipeline", features: FeatureMatrix) -> Raw:
        scores = estimator.decision_function(features.to_frame())[:, np.newaxis]
        return Raw(expit(scores), scores)

    def explain(self, estimator: "FittedPipeline", case: Case) -> Reasons:
        return Reasons(estimator.recipe.name, lambda: self.describe(estimator, case.about))

    def methods(self, estimator: "FittedPipeline", settings: Settings) -> str:
        return (
            f"The pipeline that won the comparison, {estimator.recipe.name}, was refitted with its "
            f"feature elimination, ranked by {estimator.recipe.selector}."
        )

    def describe(self, estimator: "FittedPipeline", about: About) -> list[Block]:
        kept = estimator.features
        used = f"uses {counted(len(kept), 'feature')}: {quoted(kept, 30)}"
        return [Paragraph(f"{estimator.recipe.name} {used}.")]

    def to_arrays(self, estimator: Any) -> None:
        return None

    def from_arrays(self, shelf: Shelf) -> Any:
        raise ValueError("No file holds a fitted pipeline.")


KIND = Pipeline()
