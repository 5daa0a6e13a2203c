"""Risks from a share of the columns, beside models retrained on just those columns."""

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold

import classifier as c
from benchmarks.measure import corpus


def trained(table, features):
    return c.train(c.Cohort.from_table(table, "outcome", "yes", None, features=features))


def trials(table, random):
    columns = table.columns.drop("outcome").tolist()
    for learning, held_out in StratifiedKFold(3, shuffle=True, random_state=0).split(
        table, table["outcome"]
    ):
        training, new = table.iloc[learning], table.iloc[held_out]
        whole = trained(training, columns)
        for share in (1 / 10, 1 / 3, 2 / 3) * 2:
            kept = random.choice(columns, max(1, round(share * len(columns))), False).tolist()
            absent = dict.fromkeys(set(columns) - set(kept))
            ours = whole.classify(new, absent, confirm=columns)
            theirs = trained(training, kept).classify(new, confirm=kept)
            judged = (ours["models_agree"].notna() & theirs["models_agree"].notna()).to_numpy()
            ill = new["outcome"][judged] == "yes"
            for model in whole.models if ill.nunique() == 2 else ():
                risks = [each[f"{model}_risk"][judged] for each in (ours, theirs)]
                losses = [log_loss(ill, each) for each in risks]
                yield model, round(share, 2), *losses, risks[0].mean() - ill.mean()


if __name__ == "__main__":
    random, names = np.random.default_rng(0), ["model", "measured", "ours", "retrained", "bias"]
    by_table = pd.concat(
        pd.DataFrame(trials(table, random), columns=names).groupby(names[:2]).mean()
        for table in corpus().values()
    )
    means = by_table.assign(bias=by_table["bias"].abs()).groupby(level=[0, 1]).mean()
    print(means.assign(behind=means["ours"] - means["retrained"]).round(4))
