"""With half of the patients censored: are the risks right, and do the intervals cover?

python -m benchmarks.censoring [--studies 10] [--samples 1000] [--validations 0]
"""

import argparse

import numpy as np
import pandas as pd
from scipy.special import logit

from classifier import Cohort, Settings, cross_validate, train
from classifier.data.follow_up import FollowUp
from classifier.evaluation import difference
from classifier.evaluation.measures import all_measures
from classifier.evaluation.outcomes import Outcomes

HORIZON = 5.0
EFFECTS = {"a": 0.7, "b": -0.5, "c": 0.3, "d": 0.0}
CENSORING_RATE = 0.193  # which censors half of the patients before the horizon
QUICK = Settings(epochs=100, trees=10, max_features=2)  # the equation is what is judged


def patients(size: int, seed: int, censored: bool = True) -> tuple[pd.DataFrame, np.ndarray]:
    """A table with exponential times to the event and to censoring, and each row's true risk."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(size, len(EFFECTS))), columns=list(EFFECTS))
    rates = 0.08 * np.exp(table.to_numpy() @ list(EFFECTS.values()))
    event = rng.exponential(1 / rates)
    end = rng.exponential(1 / CENSORING_RATE, size) if censored else np.full(size, 2 * HORIZON)
    table = table.assign(years=np.minimum(event, end), relapse=(event <= end) * 1)
    return table, -np.expm1(-rates * HORIZON)


def cohort_of(table: pd.DataFrame) -> Cohort:
    return Cohort.from_table(table, label="relapse", time="years", horizon=HORIZON)


def mean_risks(studies: int, size: int = 2000) -> pd.DataFrame:
    """Each model's mean risk for new patients less the truth, over so many training tables."""
    new, truth = patients(5000, 10**6)
    errors = []
    for seed in range(studies):
        verdicts = train(cohort_of(patients(size, seed)[0])).predict(new[list(EFFECTS)])
        errors.append({name: each.risk.mean() - truth.mean() for name, each in verdicts.items()})
    return pd.DataFrame(errors).agg(["mean", "std", "min", "max"]).T


def fixed_model(size: int, seed: int, censored: bool = True) -> dict:
    """The estimates for the true risks, and their differences from a model with one feature."""
    table, risks = patients(size, seed, censored)
    follow_up = FollowUp(table["years"].to_numpy(), table["relapse"].to_numpy(bool), HORIZON)
    ill, rows, folds = follow_up.labels == 1, np.arange(size), np.zeros((1, size), int)
    full, single = (
        Outcomes(ill, rows, each > -0.5, each, folds, follow_up=follow_up)
        for each in (logit(risks.clip(max=1 - 1e-9))[None], table["a"].to_numpy()[None] - 0.6)
    )
    return all_measures(full) | {
        "difference in auc": difference.in_auc((full, single)).gain,
        "difference in benefit": difference.in_benefit(full, single, 0.35).gain,
    }


def covered(estimates: dict, truth: dict) -> dict[str, float]:
    return {
        key: float(each.low <= truth[key].value <= each.high) if each.low <= each.high else np.nan
        for key, each in estimates.items()
    }


def coverage(samples: int) -> pd.DataFrame:
    """The truth is that of a large table without censoring."""
    truth = fixed_model(400_000, 10**6, censored=False)
    return pd.DataFrame(
        {
            f"{size} patients": pd.DataFrame(
                covered(fixed_model(size, seed), truth) for seed in range(samples)
            ).mean()
            for size in (150, 600)
        }
    )


def cross_validated_coverage(validations: int, size: int = 400) -> pd.Series:
    """The truth is how the final model does on a large table without censoring."""
    new, found = patients(20_000, 10**6, censored=False)[0], []
    for seed in range(validations):
        cohort = cohort_of(patients(size, seed)[0])
        final = train(cohort, settings=QUICK).refitted_on_everyone(lambda _: None)
        estimates = cross_validate(cohort, 1, 5, QUICK).estimates["recommended"]
        found.append(covered(estimates, all_measures(final.validate(new).outcomes("recommended"))))
    return pd.DataFrame(found).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("studies", 10), ("samples", 1000), ("validations", 0)):
        parser.add_argument(f"--{name}", type=int, default=default)
    asked, table = parser.parse_args(), patients(100_000, 0)[0]
    print(f"Censored: {((table['years'] < HORIZON) & (table['relapse'] == 0)).mean():.1%}")
    if asked.studies:
        print("Mean risk less the truth", mean_risks(asked.studies).round(3), sep="\n")
    if asked.samples:
        print("Coverage, in per cent", (100 * coverage(asked.samples)).round(1), sep="\n")
    if asked.validations:
        found = 100 * cross_validated_coverage(asked.validations)
        print("Coverage in cross-validation, in per cent", found.round(1), sep="\n")


if __name__ == "__main__":
    main()
