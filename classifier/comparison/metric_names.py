"""What the name of a metric says: which one it is, and whether higher is better."""

from numbers import Real

from classifier.data.vocabulary import words

# Those in which higher is better, in the order of the radar's axes. The first seven are MLcps's.
_SPELLINGS = {
    "accuracy": ("acc", "ca"),
    "balanced_accuracy": ("balacc", "balancedacc", "bacc"),
    "f1": ("f", "fmeasure", "f1measure"),
    "recall": ("sensitivity", "sens", "tpr", "tprate", "truepositiverate"),
    "precision": ("ppv", "prec", "positivepredictivevalue"),
    "average_precision": ("ap", "avgprecision", "prauc", "aucpr", "auprc", "prcarea"),
    "roc_auc": ("auc", "auroc", "aucroc", "rocarea", "cstatistic", "cindex"),
    "specificity": ("spec", "tnr", "tnrate", "truenegativerate"),
    "npv": ("negativepredictivevalue",),
    "kappa": ("cohenskappa", "cohenkappa"),
    "mcc": ("matthewscorrcoef", "matthewscorrelationcoefficient"),
    "youden": ("youdensj", "youdenindex", "youdensindex"),
    "g_mean": ("g",),
    "f2": (),
    "dice": (),
    "jaccard": ("iou",),
}
_KNOWN = {
    spelling: metric
    for metric, others in _SPELLINGS.items()
    for spelling in (metric.replace("_", ""), *others)
}
_QUALIFIERS = {"mean", "score", "test", "val", "validation", "cv", "macro", "micro", "weighted"}

_UNFIT = {
    "lower is better": (
        "error", "errors", "err", "loss", "logloss", "entropy", "deviance", "brier", "false",
        "fpr", "fnr", "fdr", "fp", "fn", "miss", "missed", "misclassification", "fallout",
        "mse", "rmse", "mae", "mape", "ece", "eer", "aic", "bic", "cost",
    ),
    "it is a time": (
        "time", "runtime", "duration", "latency", "sec", "secs", "seconds", "ms", "minutes",
        "hours",
    ),
    "it is a spread or a limit": ("sd", "std", "stdev", "sem", "variance", "lower", "upper"),
    "it is no share of a perfect score": (
        "n", "tp", "tn", "count", "support", "size", "patients", "samples", "features", "params",
        "parameters", "epochs", "year", "id", "index", "unnamed", "rank", "fold", "seed", "ratio",
        "threshold", "cutoff", "prevalence", "p", "mlcps", "lcps", "share", "plain", "tied",
    ),
}  # fmt: skip


def known(name: object) -> str | None:
    """Our name for a metric in which higher is better, however it is spelt."""
    parts = words(name).split()
    if parts[-1:] in (["sd"], ["std"]) and "±" in str(name):
        parts.pop()
    spellings = (
        "".join(part for part in each if part not in _QUALIFIERS)
        for each in (parts, words(str(name).partition("(")[0]).split())
    )
    whole, before_bracket = map(_KNOWN.get, spellings)
    return whole or (None if _objection(parts) else before_bracket)


def objection(name: object) -> str | None:
    """Why a column of this name cannot be an axis, if its name shows that."""
    parts = words(name).split()
    if parts[:1] == ["1"]:  # "1 - Brier" is a score, and "1 - specificity" an error rate
        return "lower is better" if known(" ".join(parts[1:])) else None
    return None if known(name) else _objection(parts)


def place(name: object) -> tuple[int, float, str]:
    """Sorts axes into one order, whatever that of the columns. Unknown ones go last, by name."""
    metric = known(name)
    rank = list(_SPELLINGS).index(metric) if metric else len(_SPELLINGS)
    return rank, float(name) if isinstance(name, Real) else 0, str(name).casefold()


def _objection(parts: list[str]) -> str | None:
    return next((why for why, signs in _UNFIT.items() if not set(parts).isdisjoint(signs)), None)
