"""What to call the event that patients are followed for, and the outcomes that are not it."""

import re
from collections.abc import Sequence

from classifier.data import vocabulary
from classifier.data.cells import match_key
from classifier.phrases import shorten

_NOUNS = {
    "dead|died|deceased|expired|mortality|os|vital|overall survival|survival": "death",
    "relapsed": "relapse",
    "recurred": "recurrence",
    "progressed": "progression",
    "pfs": "progression or death",
    "dfs|rfs": "relapse or death",
    r"|y|target|label|class|result|group|efs|dss|cens\w*": "event",
}
_FILLER = re.compile(r"\b(status|event|outcome|flag|indicator|ind|has|had|is|any|yn|\d+)\b")
_LOST = re.compile(r"lost( to follow ?up)?|ltfu|censored|withdr[ae]wn?|moved away")


def event_name(label: str, values: Sequence[str]) -> str:
    """A noun: from the event's classes, or from the column's name where they only say yes."""
    names = []
    for value in values:
        text = re.sub(r"^\d+ ?[:=] ?", "", value)  # as in "1:DECEASED"
        if vocabulary.disease_by_answer([text, "no"], label) == text:
            text = " ".join(_FILLER.sub("", vocabulary.words(label)).split())
        elif len(text) < 2 or not re.search(r"[^\W\d]", text) or _is_answer(text):
            text = ""
        nouns = (noun for form, noun in _NOUNS.items() if re.fullmatch(form, text.casefold()))
        names.append(next(nouns, text))
    return shorten(" or ".join(dict.fromkeys(names)), 60)


def names_loss(value: str) -> bool:
    """An outcome such as "lost to follow-up", which is censoring and nothing else."""
    return bool(_LOST.fullmatch(vocabulary.words(value.lower())))


def third_values(others: Sequence[str]) -> tuple[str, ...]:
    """Of the outcomes that are not the event, commonest first, all but the ordinary one."""
    others = [value for value in others if not names_loss(value)]
    plain = (v for v in others if _is_answer(v) or re.search("alive|living|free", match_key(v)))
    ordinary = next(plain, others[0] if others else None)
    return tuple(value for value in others if value != ordinary)


def _is_answer(text: str) -> bool:
    return any(vocabulary.disease_by_answer([text, other], "") for other in ("yes", "no"))
