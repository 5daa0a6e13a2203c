"""The final study's AUC and log loss on real tables, on the folds of the peers' figures."""

import os
from collections import Counter
from pathlib import Path

import pandas as pd
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold

import classifier as c
from benchmarks.measure import corpus
from classifier.compute import unwatched


def trials(name, table, chosen):
    features = table.columns.drop("outcome")
    for seed in (0, 1):
        folds = StratifiedKFold(5, shuffle=True, random_state=seed).split(table, table["outcome"])
        for learning, held_out in folds:
            cohort = c.Cohort.from_table(
                table.iloc[learning], "outcome", "yes", None, features=features
            )
            study = c.train(cohort).refitted_on_everyone(unwatched)  # final(), less its figures
            results = study.classify(table.iloc[held_out], confirm=features)
            ill = table["outcome"].iloc[held_out] == "yes"
            chosen[study.recommended] += 1
            for model in (*study.models, "recommended"):
                risks = results[f"{model}_risk"]
                yield name, model, roc_auc_score(ill, risks), log_loss(ill, risks)


if __name__ == "__main__":
    chosen = Counter()
    rows = [row for name, table in corpus().items() for row in trials(name, table, chosen)]
    scores = pd.DataFrame(rows, columns=["table", "model", "auc", "log_loss"])
    print(scores.drop(columns="table").groupby("model", sort=False).mean().round(4), chosen)
    peers = pd.read_csv(Path(os.environ["CLASSIFIER_CORPUS"]) / "peers.csv")
    print(peers.drop(columns="table").groupby("measure").mean().T.round(4))
