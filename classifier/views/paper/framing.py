"""What frames the methods and results: title, abstract, introduction, discussion, declarations."""

from collections.abc import Iterator

from classifier.blocks import Block, Bullets, Heading, Labelled, Paragraph, ToWrite
from classifier.data.description import censoring_means
from classifier.evaluation import findings
from classifier.evaluation.trust import clear_error
from classifier.phrases import counted, listed, quoted
from classifier.study.external import TEST_ROWS
from classifier.study.study import Study
from classifier.views import performance
from classifier.views.methods import model_name
from classifier.views.paper import participants, results
from classifier.views.paper.evidence import Evidence, for_a_journal, setting


def title(evidence: Evidence) -> str:
    validation = "external" if evidence.is_external else "internal"
    return (
        f"Development and {validation} validation of a prediction model for "
        f"{_target(evidence.study)}"
    )


def abstract(evidence: Evidence) -> Iterator[Block]:
    study, summaries = evidence.study, evidence.summaries
    cohort = study.data()[0]
    yield ToWrite("Add the authors and their affiliations. Text like this is for you to replace.")
    yield Heading("Abstract", 1)
    yield Labelled(f"Objective: To {_aim(study)}.")
    yield ToWrite("Add the background, the setting and the patients.")
    model = model_name(study, study.recommended)
    if len(study.fitted) > 1:
        model += f", chosen from {len(study.fitted)} kinds on the training patients"
    ways = listed([setting(each.title) for each in summaries])
    yield Labelled(f"Methods: The model was {model}." + (f" It was judged {ways}." if ways else ""))
    said = [participants.overview(cohort)]
    leading = [*summaries[:1], *(each for each in summaries[1:2] if each.title != TEST_ROWS)]
    said += [results.headline(evidence, each) for each in leading]
    if leading and cohort.classes.two_groups:
        said.insert(2, results.calibration(evidence.estimates(leading[0])))
    if evidence.lead:
        said.append(for_a_journal(findings.against_current(evidence.lead)))
    yield Labelled(f"Results: {' '.join(filter(None, said))}")
    yield Labelled(f"Conclusions: {' '.join(_conclusions(evidence))}")
    yield ToWrite("Add what this means for care, and the registration.")


def introduction(study: Study) -> Iterator[Block]:
    yield Heading("Introduction", 1)
    yield ToWrite(
        "Add the clinical problem, the models that exist, who would use this one and for which "
        "patients, and known inequalities between groups."
    )
    yield Paragraph(f"We aimed to {_aim(study)}.")


def discussion(evidence: Evidence) -> Iterator[Block]:
    yield Heading("Discussion", 1)
    yield ToWrite("Add what the results mean beside earlier work, and whether the model is fair.")
    yield Heading("Limitations")
    yield Bullets(list(_limitations(evidence)))
    yield ToWrite("Add those of the design and the source, how it would be used, and next steps.")
    yield Heading("Declarations", 1)
    yield ToWrite(
        "Add ethical approval and consent; funding; conflicts of interest; protocol and "
        "registration; sharing of data and code; patient and public involvement."
    )


def _target(study: Study) -> str:
    label, names = quoted([study.design.roles.label]), study.design.classes.names
    if study.design.roles.horizon:
        return names[1]
    if len(names) > 2:
        return f"{label} ({len(names)} classes)"
    return f"{label} ({quoted(names[1:])} versus {quoted(names[:1])})"


def _aim(study: Study) -> str:
    features = counted(len(study.design.roles.features), "predictor")
    if candidates := study.design.selected_from:
        features += f", selected from {len(candidates.features):,} candidates"
    return f"develop and validate a model that predicts {_target(study)} from {features}"


def _conclusions(evidence: Evidence) -> Iterator[str]:
    if evidence.summaries:
        first, lead = evidence.summaries[0], evidence.lead
        where, estimates = setting(first.title), evidence.estimates(first)
        auc = estimates["auc"]
        if lead and lead.title == first.title:
            shown = auc.defined and not findings.is_useless(lead)
        else:  # only its figures were kept, and a mean AUC over many classes has no interval
            balanced = estimates["balanced_accuracy"]
            shown = auc.low > 0.5 or balanced.low > 1 / len(evidence.study.design.classes.names)
        if not shown:
            yield f"The model was not shown to tell the classes apart better than chance {where}."
        else:
            yield f"The model told the classes apart better than chance {where}."
            if evidence.study.design.classes.two_groups and (error := clear_error(estimates)):
                yield f"But its risks were {error}."
    yield from _leaks(evidence.study)
    if not evidence.is_external:
        yield "It needs external validation before any clinical use."


def _leaks(study: Study) -> Iterator[str]:
    if overruled := study.data()[0].overruled:
        yield (
            f"The predictors include {quoted(overruled)}, which may give the outcome away, so "
            "performance may be overstated."
        )


def _limitations(evidence: Evidence) -> Iterator[str]:
    """Those that the data themselves show."""
    study, lead = evidence.study, evidence.lead
    cohort = study.data()[0]
    yield from _leaks(study)
    if not evidence.is_external:
        yield "The model was not validated externally, and may do worse in another setting."
    enough = performance.enough_patients(lead, study) if lead else None
    if enough and enough.answer == "Too few":
        yield f"There were too few patients for this model ({enough.reason})."
    elif enough and enough.answer == "Probably":
        yield (
            "There were fewer patients than Riley's criteria ask for on cautious assumptions, "
            "though probably enough for predictors as strong as these proved."
        )
    if gaps := int(cohort.features.take(cohort.usable).isna().any(axis=1).sum()):
        yield (
            f"Values were missing in {gaps:,} of {len(cohort.usable):,} rows. Their handling "
            "assumes that they were missing at random, given the known values."
        )
    if horizon := cohort.roles.horizon:
        yield "Censoring was taken to be unrelated to risk, and competing risks were not modelled."
        if horizon.censored:
            yield censoring_means(horizon.censored)
    yield "Predictive values and calibration hold only where the outcome is as common as here."
    yield "Whether using the model improves patients' care was not studied."
