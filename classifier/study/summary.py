"""An evaluation's figures without its patients, as a study file keeps them."""

from dataclasses import dataclass
from math import isnan, nan

from classifier.evaluation.intervals import Estimate
from classifier.evaluation.measures import MEASURES, OVER_TIME
from classifier.evaluation.results import Evaluation
from classifier.evaluation.wording import verdict

# Value, lower end, upper end and basis. JSON has no NaN, so None stands for undefined.
Figure = tuple[float | None, float | None, float | None, str]


@dataclass(frozen=True, repr=False)
class Summary:
    title: str
    n_patients: int
    verdict: tuple[str, ...]
    figures: dict[str, dict[str, Figure]]
    titles: dict[str, str]

    def __repr__(self) -> str:
        return f"<Summary: {self.title}, {self.n_patients:,} patients>"

    def estimates(self) -> dict[str, dict[str, Estimate]]:
        """By model and measure, as in `Evaluation.estimates`, for today's measures."""
        absent = (None, None, None, "not in the file")
        return {
            model: {
                key: _estimate(figures.get(key, absent))
                for key in [*MEASURES, *(key for key in OVER_TIME if key in figures)]
            }
            for model, figures in self.figures.items()
        }


def summarise(evaluation: Evaluation) -> Summary:
    figures = {
        model: {measure: _figure(estimate) for measure, estimate in estimates.items()}
        for model, estimates in evaluation.estimates.items()
    }
    return Summary(
        evaluation.title,
        evaluation.n_patients,
        tuple(verdict(evaluation)),
        figures,
        evaluation.titles,
    )


def _figure(estimate: Estimate) -> Figure:
    value, low, high = (
        None if isnan(x) else float(x) for x in (estimate.value, estimate.low, estimate.high)
    )
    return value, low, high, estimate.basis


def _estimate(figure: Figure) -> Estimate:
    value, low, high = (nan if x is None else x for x in figure[:3])
    return Estimate(value, low, high, figure[3])
