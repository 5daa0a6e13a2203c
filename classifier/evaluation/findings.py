"""The sentences of a verdict, one question each. A question that does not apply gives ""."""

from fractions import Fraction
from math import isnan

import numpy as np

from classifier.data.classes import with_class
from classifier.evaluation import difference
from classifier.evaluation.difference import Difference
from classifier.evaluation.intervals import Estimate
from classifier.evaluation.results import RECOMMENDED, Evaluation
from classifier.evaluation.trust import USEFUL_AUC, Finding, believability
from classifier.phrases import counted, listed, quoted, shorten, the

MOST_CLASSES_NAMED = 5


def per_100(share: float) -> str:
    """Rounding must not turn a few mistakes into none."""
    if 0 < min(share, 1 - share) <= 0.005:
        return "under 1" if share < 0.5 else "over 99"
    return f"{100 * share:.0f}"


def plausibly(estimate: Estimate) -> str:
    """A share's interval, in 100."""
    low, high = 100 * estimate.low, 100 * estimate.high
    digits = 1 if round(low) == round(high) else 0
    return f"plausibly {low:.{digits}f} to {high:.{digits}f}"


def auc_text(value: float) -> str:
    return f"{value:.3f}" if value > 0.985 else f"{value:.2f}"


def auc_span(auc: Estimate) -> str:
    digits = 3 if auc.high > 0.985 else 2
    return f"plausibly {auc.low:.{digits}f} to {auc.high:.{digits}f}"


def is_useless(evaluation: Evaluation, model: str = RECOMMENDED) -> bool:
    """Whether it is not shown to tell any class from the others."""
    auc = evaluation.estimates[model]["auc"]
    if evaluation.two_groups:
        return auc.low <= 0.5
    return auc.defined and evaluation.over_chance(model).side < 1


def achievement(evaluation: Evaluation) -> str:
    """What the recommended model does for 100 patients."""
    estimates = evaluation.estimates[RECOMMENDED]
    model = f"The recommended model, {_name(evaluation, evaluation.recommended)},"
    if not evaluation.is_one_model:
        model = model.replace(", ", ", chosen anew in each fold and mostly ", 1)
    if not evaluation.two_groups:
        return (
            f"{model} names the right class for {_in_100(estimates['accuracy'])} of 100 patients."
        )
    healthy, disease = (with_class(evaluation.classes, label) for label in (0, 1))
    found, alarmed = estimates["sensitivity"], estimates["specificity"].rest
    parts = [f"finds {_in_100(found)} of 100 patients {disease}"] if found.defined else []
    if alarmed.defined:
        parts.append(f"wrongly alarms {_in_100(alarmed)} of 100 {healthy}")
    return f"{model} {', and '.join(parts)}."


def against_chance(evaluation: Evaluation) -> str:
    auc, patients = evaluation.estimates[RECOMMENDED]["auc"], _patients(evaluation)
    if len(present := np.unique(evaluation.truth)) == 1:
        only = quoted([evaluation.classes[present[0]]])
        return (
            f"Every patient here has {only}, so always answering {only} would make no mistake. "
            "They cannot show whether any model tells the classes apart."
        )
    if not auc.defined:
        return f"There is no AUC, as {auc.basis}."
    figure = f"AUC {auc_text(auc.value)}"
    if evaluation.two_groups:
        figure += f", {auc_span(auc)}"
    else:
        figure = f"mean {figure}"
    if not is_useless(evaluation):
        return f"It tells the classes apart better than chance ({figure}; chance is 0.5)."
    best = (
        auc.high if evaluation.two_groups else evaluation.over_chance(RECOMMENDED).gain.high + 0.5
    )
    if best < USEFUL_AUC:
        return f"It is useless: on these {patients} it does no better than chance ({figure})."
    return (
        f"Treat it as useless for now: it does not clearly beat chance ({figure}), though "
        f"{patients} are too few to be sure."
    )


def censoring(evaluation: Evaluation) -> str:
    """The horizon, and what became of the patients who were not followed so long."""
    if (follow_up := evaluation.follow_up) is None:
        return ""
    horizon = f"All figures are for the risk within {follow_up.text}."
    if not (censored := evaluation.n_censored):
        return f"{horizon} Everyone was followed that long, or until the event."
    rows = len(evaluation.rows)
    whole = counted(rows, "patient" if rows == evaluation.n_patients else "row")
    return (
        f"{horizon} For {censored:,} of {whole}, follow-up ended sooner without the event. The "
        "censored count neither as well nor as mistakes: those who were followed longer are "
        "weighted to stand for them."
    )


def over_time(evaluation: Evaluation) -> str:
    """The observed against the predicted risk, and Harrell's C."""
    if evaluation.follow_up is None:
        return ""
    estimates, sentences = evaluation.estimates[RECOMMENDED], []
    if (ratio := estimates["observed_expected"]).defined:
        sentences.append(
            f"Within {evaluation.follow_up.text}, {per_100(evaluation.prevalence())} of 100 have "
            f"the event, where the model expects "
            f"{per_100(evaluation.outcomes(RECOMMENDED).risks.mean())} (observed over expected "
            f"{ratio.value:.2f}, plausibly {ratio.low:.2f} to {ratio.high:.2f})."
        )
    if (c := estimates["harrells_c"]).defined:
        sentences.append(
            f"In {per_100(c.value)} of 100 pairs, the patient whose event came first had the "
            f"higher risk (Harrell's C {auc_text(c.value)}, {auc_span(c)})."
        )
    return " ".join(sentences)


def benefit(evaluation: Evaluation) -> str:
    """Whether acting on it beats the better of treating everyone and treating nobody."""
    if not evaluation.two_groups or is_useless(evaluation):
        return ""
    risk = evaluation.acting_risk
    over = difference.over_no_model(evaluation.outcomes(RECOMMENDED), risk)
    if isnan(over.error):
        return ""
    claim = {1: "does more good than", 0: "does not clearly beat", -1: "does more harm than"}
    return (
        f"Acting on the model {claim[over.side]} treating everyone or nobody, if "
        f"{trade_off(risk)}. Net benefit changes by {change_text(over.gain, 1000, 0)} cases in "
        "1,000 patients."
    )


def trade_off(risk: float) -> str:
    """The false alarms that someone who acts from this risk accepts, in whole numbers."""
    odds = (1 - risk) / risk
    ratio = Fraction(max(odds, 1 / odds)).limit_denominator(5 if 0.2 < odds < 5 else 1)
    alarms, cases = (ratio if odds >= 1 else 1 / ratio).as_integer_ratio()
    verb = "is" if cases == 1 else "are"
    return f"{counted(cases, 'case')} found {verb} worth {counted(alarms, 'false alarm')}"


def believed(evaluation: Evaluation) -> Finding:
    """Whether the recommended model's risks can be believed; among many classes, for all."""
    found = {
        evaluation.classes[label]: believability(
            evaluation.outcomes(RECOMMENDED, label), estimates[RECOMMENDED]
        )
        for label, estimates in evaluation.by_class.items()
    }
    order = ["No", "Unsure", "Unknown", "Yes"]
    name = min(found, key=lambda name: order.index(found[name].answer))
    answer, reason = found[name]
    if evaluation.two_groups or answer != "No":
        return found[name]
    return Finding(answer, f"for {quoted([shorten(name, 30)])}, {reason}")


def trust(evaluation: Evaluation) -> str:
    answer, reason = believed(evaluation)
    claims = {"Yes": "can be believed", "No": "cannot be believed", "Unsure": "are not proven"}
    return f"The model's risks {claims[answer]}: {reason}." if answer in claims else ""


def missed_classes(evaluation: Evaluation) -> str:
    """Among many classes, those of which it finds under half, and those that are absent."""
    if evaluation.two_groups:
        return ""
    found = {
        name: evaluation.by_class[label][RECOMMENDED]["sensitivity"]
        for label, name in enumerate(evaluation.classes)
    }
    absent = [name for name, share in found.items() if not share.defined]
    ranked = sorted((share.value, name) for name, share in found.items() if name not in absent)
    texts = [f"{quoted([name])} (finding {found[name].basis})" for _, name in ranked]
    missed = texts[: sum(share < 0.5 for share, _ in ranked)]
    if len(missed) > MOST_CLASSES_NAMED + 1:
        missed[MOST_CLASSES_NAMED:] = [f"{len(missed) - MOST_CLASSES_NAMED} more classes"]
    if missed:
        sentence = f"It misses most patients with {listed(missed)}."
    else:
        sentence = f"It finds at least half of each class, and does worst on {texts[0]}."
    return f"{sentence} No patient here has {quoted(absent)}." if absent else sentence


def trails_current(evaluation: Evaluation) -> bool:
    """Whether today's test is clearly better: in net benefit, or if it is a score in AUC."""
    if (contest := evaluation.contest) is None:
        return False
    return contest.differences.get("net_benefit", contest.differences["auc"]).side < 0


def against_current(evaluation: Evaluation) -> str:
    if evaluation.current is None:
        return ""
    test, contest = f"Today's test, {quoted([evaluation.current.name])},", evaluation.contest
    if contest is None or all(isnan(each.error) for each in contest.differences.values()):
        return f"{test} has too few results here to be compared."
    differences, scope = contest.differences, ""
    if len(contest.rows) < len(evaluation.rows):
        scope = f" That is on the {counted(len(contest.rows), 'row')} with a result of the test."
    if "net_benefit" not in differences:
        auc = differences["auc"]
        claim = {1: "worse than", 0: "not clearly better or worse than", -1: "better than"}[
            auc.side
        ]
        return (
            f"{test} ranks patients {claim} the model: AUC {auc_text(auc.second)} against "
            f"{auc_text(auc.first)}. The model gains {change_text(auc.gain)}.{scope}"
        )
    parts = [
        _more_or_fewer(verb, differences[key])
        for key, verb in (("sensitivity", "finds"), ("false_alarms", "wrongly alarms"))
        if not isnan(differences[key].error)
    ]
    balance = {
        1: "In net benefit, the model is better.",
        0: "In net benefit, neither is clearly better.",
        -1: "In net benefit, today's test is better.",
    }[differences["net_benefit"].side]
    return f"{test} {', and '.join(parts)}. {balance}{scope}"


def between_models(evaluation: Evaluation) -> str:
    pairs = evaluation.differences().dropna()
    if pairs.empty:
        return ""
    clear, sentences = pairs[pairs["p"] < 0.05], []
    measures = {"auc": "AUC", "net_benefit": "net benefit"}
    for claim, rows in (("trails", clear["gain"] < 0), ("beats", clear["gain"] > 0)):
        models_by_measures: dict[str, list[str]] = {}
        for model, found in clear[rows].groupby("model", sort=False)["measure"]:
            in_what = listed([measures[key] for key in found])
            models_by_measures.setdefault(in_what, []).append(_name(evaluation, str(model)))
        parts = [f"{listed(models)} in {what}" for what, models in models_by_measures.items()]
        if parts:
            sentences.append(f"The recommended model {claim} {', and '.join(parts)}.")
    if not sentences:
        return "No other model clearly does better or worse than the recommended one."
    if len(clear) < len(pairs):
        sentences.append("Other differences could be chance.")
    return " ".join(sentences)


def useless_models(evaluation: Evaluation) -> str:
    """The others that do no better than chance, or whose diagnoses find next to nobody."""
    others = [name for name in evaluation.models if name != evaluation.recommended]
    if is_useless(evaluation):
        return ""
    useless = [name for name in others if is_useless(evaluation, name)]
    blind = [
        name
        for name in others
        if name not in useless and evaluation.estimates[name]["sensitivity"].high < 0.5
    ]
    sentences = [
        f"{claim} {listed([_name(evaluation, name) for name in names])}."
        for claim, names in (
            ("Not clearly better than chance:", useless),
            ("Most cases are missed, at the threshold in use, by", blind),
        )
        if names
    ]
    return " ".join(sentences)


def change_text(gain: Estimate, factor: int = 1, digits: int = 3) -> str:
    """A difference with its sign and its interval."""
    value, low, high = (
        f"{factor * part:+z.{digits}f}".replace("-", "−")
        for part in (gain.value, gain.low, gain.high)
    )
    return value if isnan(gain.low) else f"{value} (plausibly {low} to {high})"


def _more_or_fewer(verb: str, shares: Difference) -> str:
    """What today's test does, which is the second of the two."""
    figures = f"{per_100(shares.second)} of 100, against the model's {per_100(shares.first)}"
    if shares.side:
        return f"{verb} {'fewer' if shares.side > 0 else 'more'} ({figures})"
    return f"{verb} {figures} (a difference that could be chance)"


def _in_100(estimate: Estimate) -> str:
    return f"{per_100(estimate.value)} ({plausibly(estimate)})"


def _name(evaluation: Evaluation, model: str) -> str:
    return the(evaluation.titles[model])


def _patients(evaluation: Evaluation) -> str:
    return counted(evaluation.n_patients, "patient")
