"""Classifying with all models, beside scikit-learn's forest alone; and what gaps cost."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

import classifier as c
from benchmarks.measure import generated, race, show, wdbc

if __name__ == "__main__":
    for title, (X, y) in {"WDBC": wdbc(), "10,000 x 30": generated(10_000, 30)}.items():
        random, table = np.random.default_rng(0), pd.DataFrame(X).add_prefix("x")
        study = c.train(c.Cohort.from_table(table.assign(diagnosis=y)))
        forest = RandomForestClassifier(criterion="entropy", n_jobs=-1, random_state=0)
        forest.fit(table.take(study.split.train), y[study.split.train])
        new = table.sample(100_000, replace=True, random_state=0, ignore_index=True)
        new *= random.normal(1, 0.02, new.shape)
        show(
            f"trained on {title}",
            race(ours=partial(study.classify, new), sklearn=partial(forest.predict_proba, new)),
        )
    whole = new[:10_000]
    holed = whole.mask(random.random(whole.shape) < 0.2)
    show(
        "10,000 x 30, a fifth missing",
        race(ours=partial(study.classify, holed), complete=partial(study.classify, whole)),
    )
