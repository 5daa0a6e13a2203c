"""The calculator's page: its fields and its words, around the script and the tables."""

import json
from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files

from classifier.blocks import Block
from classifier.errors import InputError
from classifier.evaluation.results import Evaluation
from classifier.phrases import counted, number_text, with_unit
from classifier.study.study import Study
from classifier.views import provenance
from classifier.views.calculator.tables import Json, tables
from classifier.views.equation import FEWER_FEATURES, plain_number, printable
from classifier.views.markup import NOT_A_DEVICE, render, tag

MOST_FIELDS = 60
MOST_BYTES = 300_000
ACCOUNT_BYTES = 10_000  # kept free for whom it was built on and how well it did


def calculator(study: Study, *evaluations: Evaluation) -> str:
    """The study's risk equation as a web page for a colleague. It holds no patient's row.

    Parameters
    ----------
    evaluations : to report beside the study's own, such as a cross-validation

    Example
    -------
    `Path("risk.html").write_text(calculator(study, cross_validate(cohort)), "utf-8")`
    """
    exported = require_calculator(study)
    account, doubt = provenance.about(study, *evaluations), provenance.doubt(study, *evaluations)
    return _page(study, exported, account, doubt)


def require_calculator(study: Study) -> Json:
    """The script's tables, or an InputError that says why there can be no calculator."""
    model, count = printable(study), len(study.design.roles.features)
    assert study.imputer  # only files without an equation have none
    if count > MOST_FIELDS:
        raise InputError(
            f"A calculator has at most {MOST_FIELDS} fields, and this study has "
            f"{counted(count, 'feature')}. {FEWER_FEATURES}"
        )
    exported = tables(study, model, study.imputer)
    if len(_page(study, exported, []).encode()) > MOST_BYTES - ACCOUNT_BYTES:
        raise InputError(
            f"With {counted(count, 'feature')} and their categories, the calculator would be too "
            f"large to pass around. {FEWER_FEATURES}"
        )
    return exported


def _page(study: Study, exported: Json, account: list[Block], doubt: str = "") -> str:
    style, script = _asset("style.css"), _asset("risk.js") + _asset("form.js")
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        "form-action 'none'; base-uri 'none'"
    )
    data = json.dumps(exported, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    fields = "".join(_field(study, *each) for each in enumerate(exported["features"]))
    title = f"Risk of {provenance.outcome(study)}"
    warning = f'<p class="warning">{tag("strong", doubt)}</p>' if doubt else ""
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
{tag("title", title)}<style>{style}</style></head>
<body><main>{tag("h1", title)}{tag("p", NOT_A_DEVICE)}{warning}
<noscript><p class="warning">Scripts are off here, so nothing can be calculated. Save this file, and
open it in a web browser.</p></noscript>
<div class="columns">
<form autocomplete="off"><h2>The patient</h2>
<p class="small">Leave empty what is not known. Nothing that you enter is stored or sent.</p>
<div class="fields">{fields}</div>
<button type="button" id="clear">Clear for the next patient</button>
<p id="glance" aria-hidden="true" hidden></p></form>
<section id="result"><h2>The result</h2><div role="status"></div>
<div id="people" aria-hidden="true" hidden>{"<i></i>" * 100}</div>
<div id="reasons" hidden><h3>What drives it</h3><ul></ul>
<p class="small">Against an average patient of the study. This is how the equation responds, not
what a treatment would do.</p></div></section>
</div>
<section>{render(*account)}</section></main>
<script type="application/json" id="tables">{data}</script>
<script>{script}</script></body></html>
"""


def _field(study: Study, number: int, feature: Json) -> str:
    label = escape(with_unit(feature["name"], study.design.units))
    own = f'id="field{number}" aria-describedby="hint{number} remark{number}"'
    if choices := _choices(feature):
        options = "".join(f'<option value="{escape(x)}">{escape(x)}</option>' for x in choices)
        control, hint = f'<select {own}><option value="">Not known</option>{options}</select>', ""
    else:
        least, greatest = feature["range"]
        keys = "decimal" if least >= 0 else "text"  # a phone's number keys have no minus
        control = f'<input {own} type="text" inputmode="{keys}" spellcheck="false">'
        hint = f"In the study: {_short(least)} to {_short(greatest)}"
    return (
        f'<div><label for="field{number}">{label}</label>{control}'
        f'<p class="small" id="hint{number}">{hint}</p>'
        f'<p class="warning" id="remark{number}"></p></div>'
    )


def _short(value: float) -> str:
    """Without separators of thousands, which the fields would have to ask about."""
    return number_text(value, 6).replace(",", "")


def _choices(feature: Json) -> list[str]:
    """The categories, or the values of a number that only ever had two."""
    if "categories" in feature:
        return sorted(feature["categories"], key=lambda name: (_as_number(name), name.casefold()))
    if feature["shapes"] and not any(feature["knots"]) and feature["axis"][:2] == feature["range"]:
        return [plain_number(value) for value in feature["range"]]
    return []


def _as_number(name: str) -> float:
    return int(name) if name.isdecimal() and len(name) < 16 else float("inf")


def _asset(name: str) -> str:
    return (files(__package__) / name).read_text("utf-8")


def _digest(source: str) -> str:
    """Lets this one script or style run, and no other."""
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
