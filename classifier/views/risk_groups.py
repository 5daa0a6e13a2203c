"""What happened over time to the patients whom a model gave a low, a middle or a high risk."""

from dataclasses import replace

from classifier.blocks import Block, Table
from classifier.evaluation.over_time import risk_groups
from classifier.evaluation.results import RECOMMENDED, Evaluation
from classifier.views import survival


def curves(evaluation: Evaluation, model: str = RECOMMENDED) -> list[Block]:
    """Kaplan-Meier curves by thirds of risk, and the numbers at risk. None without follow-up."""
    if evaluation.follow_up is None:
        return []
    outcomes = evaluation.outcomes(model)
    groups = risk_groups(outcomes)
    whose = "out-of-fold" if evaluation.cross_validated else "predicted"
    title = f"By {whose} risk within {evaluation.follow_up.text}"
    # No log-rank test: Harrell's C answers that, and allows for refitting and repeated patients.
    chart, table = survival.curves(evaluation.follow_up, groups, title)[:2]
    assert isinstance(table, Table)
    risks = outcomes.risks.mean(axis=0)
    predicted = [f"{risks[groups == name].mean():.1%}" for name in table.cells.index]
    return [chart, replace(table, cells=table.cells.assign(**{"Mean predicted risk": predicted}))]
