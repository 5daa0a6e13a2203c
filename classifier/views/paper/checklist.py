"""The items of TRIPOD+AI in brief, each with where it is answered and what the author must add."""

from collections.abc import Mapping

import pandas as pd

from classifier.blocks import Table
from classifier.phrases import listed

_DATA, _OUTCOME = "Methods: Data and participants", "Methods: Outcome"
_PREDICTORS, _PREPARATION = "Methods: Predictors", "Methods: Preparation and missing data"
_MODEL, _VALIDATION = "Methods: Model development", "Methods: Validation"
_NO_UPDATE = "Does not apply: the model was not updated."

# The number, the subject, where it is answered, and what is left to the author. A place in braces
# is a topic of `Part.places`.
ITEMS = [
    ("1", "Title", "Title", "Name the patients for whom the model is meant."),
    ("2", "Abstract", "Abstract", "Background, setting, conclusions and registration."),
    ("3a", "Clinical context", "", "Why a model is needed, and which exist already."),
    ("3b", "Intended use", "", "For whom, at what point in care, and used by whom."),
    ("3c", "Health inequalities", "", "Those known between social or demographic groups."),
    ("4", "Objectives", "Introduction", ""),
    ("5a", "Source of the data", "", "Where each table came from, and how typical it is."),
    ("5b", "Dates", "", "When recruitment, and any follow-up, began and ended."),
    ("6a", "Setting", "", "The level of care, and the number and place of centres."),
    ("6b", "Eligibility", f"{_DATA}; {{flow}}", "How patients came to be in the table."),
    ("6c", "Treatments", "", "Any that patients received, if they bear on the outcome."),
    ("7", "Preparation of the data", f"{_PREPARATION}; {{checks}}", "Any cleaning done earlier."),
    ("8a", "Outcome", _OUTCOME, "Its definition, and how and when it was established."),
    ("8b", "Who judged the outcome", "", "Their training and background, if it took judgement."),
    ("8c", "Blinding of the outcome", "", "Whether its assessors knew the predictors."),
    ("9a", "Choice of predictors", f"{_PREDICTORS}; {{sets}}", "Why these were the candidates."),
    ("9b", "Measurement of predictors", "", "How and when each was measured, and if blinded."),
    ("9c", "Who judged the predictors", "", "Their training and background, if it took judgement."),
    ("10", "Sample size", "Methods: Sample size", "How the number of patients came about."),
    ("11", "Missing data", f"{_PREPARATION}; {{patients}}", "Why values were missing."),
    ("12a", "Use and division of the data", f"{_VALIDATION}; {{flow}}", ""),
    ("12b", "Form of the predictors", _MODEL, ""),
    ("12c", "Type of model, tuning, internal validation", f"{_MODEL}; {_VALIDATION}", ""),
    ("12d", "Differences between centres", "", "With several centres, how they were compared."),
    ("12e", "Measures of performance", "Methods: Statistical analysis", ""),
    ("12f", "Methods of updating", _NO_UPDATE, ""),
    ("12g", "How predictions were computed", "Methods: Model output; {formula}", ""),
    ("13", "Class imbalance", _MODEL, ""),
    ("14", "Fairness", "{subgroups}", "Which groups matter here, and what was done for them."),
    ("15", "Output and thresholds", "Methods: Model output", "The clinical case for a threshold."),
    ("16", "Training against evaluation data", "{case mix}", "Differences in setting or method."),
    ("17", "Ethics", "", "The approving body, and consent or its waiver."),
    ("18a", "Funding", "", "Its source, and the funder's role."),
    ("18b", "Conflicts of interest", "", "Those of each author."),
    ("18c", "Protocol", "", "Where it can be read, or that there was none."),
    ("18d", "Registration", "", "The registry and number, or that there was none."),
    ("18e", "Sharing of data", "", "Whether and how others can get them."),
    ("18f", "Sharing of code", "Methods: Software", "Where the study file can be had."),
    ("19", "Patient and public involvement", "", "What there was, or that there was none."),
    ("20a", "Flow of participants", "{flow}", "Those screened before the table was made."),
    ("20b", "Their characteristics", "{patients}", "Demographics that were not predictors."),
    (
        "20c",
        "Evaluation against development data",
        "{case mix}",
        "Differences that no table here shows.",
    ),
    ("21", "Patients and events in each analysis", "{flow}; {performance}", ""),
    (
        "22",
        "The full model",
        "Results: The model; {formula}",
        "If it is not printed, where to get it.",
    ),
    ("23a", "Performance, also in subgroups", "{performance}; {subgroups}", ""),
    ("23b", "Performance across centres", "", "With several centres, the figures for each."),
    ("24", "Results of updating", _NO_UPDATE, ""),
    ("25", "Interpretation", "", "The meaning of the results beside earlier work, and fairness."),
    ("26", "Limitations", "Discussion: Limitations", "Those of the design and the data's source."),
    ("27a", "Poor or missing input in use", _PREPARATION, "What users should do about it."),
    ("27b", "What users must do and know", "", "Their part in using it, and the skill needed."),
    ("27c", "Next steps", "", "The research needed before it is used elsewhere."),
]


def checklist(places: Mapping[str, list[str]]) -> Table:
    rows = {}
    for number, subject, where, to_add in ITEMS:
        parts = (
            listed(places.get(part[1:-1], [])) if part.startswith("{") else part
            for part in where.split("; ")
        )
        answered = "; ".join(filter(None, parts))
        rows[number] = subject, answered, to_add
    columns = ["Subject", "Where it is answered", "What the author must add"]
    caption = "The TRIPOD+AI items, in brief. A journal may ask for the official form"
    return Table(pd.DataFrame.from_dict(rows, "index", columns=columns), "Item", caption)
