"""The example with follow-up. Its patients are drawn at random, and none of them is real."""

import numpy as np
import pandas as pd


def relapse_table(size: int = 1200, seed: int = 16) -> pd.DataFrame:
    """Women after breast surgery, with invented effects on the time to a relapse."""
    draw = np.random.RandomState(seed)  # unlike newer generators, it never changes its numbers
    age = draw.normal(57, 11, size).clip(26, 88).round()
    spread = draw.normal(size=size)  # ties size, nodes and grade together
    tumour = np.exp(3 + 0.25 * spread + draw.normal(0, 0.4, size)).round()
    nodes = draw.poisson(np.exp(0.2 + 0.6 * spread + draw.normal(0, 0.8, size)))
    grade = np.digitize(0.5 * spread + draw.normal(size=size), [-0.9, 0.6])
    receptor = draw.uniform(size=size) < 0.85 - 0.12 * grade
    ki67 = np.exp(2.5 + 0.35 * grade + draw.normal(0, 0.5, size)).clip(1, 95).round()
    log_hazard = (
        0.6 * np.log(tumour / 20)
        + 0.65 * np.log1p(nodes)
        + 0.3 * grade
        - 0.55 * receptor
        + 0.4 * np.log(ki67 / 18)
        + 0.025 * np.maximum(50 - age, 0)
    )
    relapse = 15 * (draw.exponential(size=size) / np.exp(log_hazard)) ** (1 / 1.2)
    last_seen = np.minimum(draw.uniform(3, 11, size), draw.exponential(30, size))
    return pd.DataFrame(
        {
            "patient ID": [f"GEN-{number:04}" for number in range(1, size + 1)],
            "age": age.astype(int),
            "tumour size in mm": tumour.astype(int),
            "positive nodes": nodes,
            "grade": np.array(["G1", "G2", "G3"])[grade],
            "oestrogen receptor": np.where(receptor, "positive", "negative"),
            "Ki-67 in per cent": pd.Series(ki67, dtype="Int64").mask(draw.rand(size) < 0.06),
            "body mass index": draw.normal(26, 4, size).clip(16, 45).round(1),
            "follow-up years": np.minimum(relapse, last_seen).round(2).clip(min=0.01),
            "relapse": np.where(relapse <= last_seen, "yes", "no"),
        }
    )
