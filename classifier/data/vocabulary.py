"""What column names and class names usually mean."""

import re

from classifier.data.cells import match_key

_PATIENT = "patient|pat|pt|subject|participant|person|patienten|paciente"
_RECORD = f"{_PATIENT}|sample|specimen|case|record|study|hospital|nhs|serial|chart|sl|sr"
_NUMBER = "id|ids|no|nr|num|number|nummer|code|key|name"
_IDENTIFIER = re.compile(
    rf"(.* )?(id|identifier|mrn|uuid|guid|ssn|usubjid|subjid|pid|barcode|accession)( .*)?"
    rf"|({_RECORD})( ?({_NUMBER}))+|s no|fall ?(nr|nummer)"
)
_MAY_IDENTIFY = re.compile(
    rf"{_PATIENT}|sample|specimen|case|record|((first|last|full|sur) ?)?name|number|no|nr|code"
    r"|row|index|rownames|unnamed 0"
)
_DIAGNOSIS = re.compile(
    r"(.* )?(diagnos[a-zó]*|dx|class|classification|klasse|label|target|outcome|biopsy)( .*)?"
)
_MAY_DIAGNOSE = re.compile(
    r"(.* )?(status|result|group|condition|disease|cancer|malignan\w+|recurr\w+|relapse\w*|death"
    r"|died|dead|mortality|event|surviv\w+|y)( .*)?"
)
_WELLBEING = re.compile(r"(.* )?(surviv\w+|alive|healthy|benign|normal|cured|free|no|not)( .*)?")
_DATE = re.compile(r"(.* )?(date|dob|datum|fecha|timestamp|birthday|birthdate)( .*)?")

_NO = {
    "0",
    "no",
    "n",
    "false",
    "f",
    "absent",
    "absence",
    "negative",
    "neg",
    "-",
    "-1",
    "nein",
    "non",
}
_YES = {"1", "yes", "y", "true", "t", "present", "presence", "positive", "pos", "+", "ja", "oui"}
_HEALTHY = re.compile(
    r"healthy|benign[eo]?|normal|controls?|ctrl|well|alive|survived|gesund|gutartig|bénin"
)
_DISEASED = re.compile(
    r"malign\w*|cancer\w*|tumou?r|carcinoma|diseased?|sick|ill|abnormal|cases?|patients?|dead"
    r"|died|deceased|krank|bösartig|malin"
)
_NEGATION = re.compile(r"(no|not|non|without|un)[-_ ]?")


def words(name: object) -> str:
    """A column name as plain lower-case words: "PatientID" becomes "patient id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return " ".join(re.findall(r"[^\W_]+", spaced.replace("#", " no ").casefold()))


def names_identifier(name: object) -> bool:
    """A name such as "patient ID", which no measurement has."""
    return bool(_IDENTIFIER.fullmatch(words(name)))


def may_name_identifier(name: object) -> bool:
    """A name such as "case", which identifies only if its values mostly differ."""
    return bool(_MAY_IDENTIFY.fullmatch(words(name)))


def names_patient(name: object) -> bool:
    """Whether an identifier is of the person, rather than of a sample or a visit."""
    return bool(re.match(rf"({_PATIENT}|mrn)", words(name)))


def names_date(name: object) -> bool:
    return bool(_DATE.fullmatch(words(name)))


def diagnosis_likeness(name: object) -> int:
    """2 for a name such as "diagnosis", 1 for one such as "status", otherwise 0."""
    plain = words(name)
    return 2 if _DIAGNOSIS.fullmatch(plain) else int(bool(_MAY_DIAGNOSE.fullmatch(plain)))


def disease_by_name(classes: list[str]) -> str | None:
    """Of two classes, the one whose name says that it is the disease."""
    found = [
        name
        for name, other in (classes, classes[::-1])
        if _outranks(match_key(name), match_key(other))
    ]
    return found[0] if len(found) == 1 else None


def disease_by_answer(classes: list[str], column: object) -> str | None:
    """Of two classes, the one that says yes, unless the column asks whether all is well."""
    for name, other in (classes, classes[::-1]):
        if _answer(name) in _YES and _answer(other) in _NO:
            return None if _WELLBEING.fullmatch(words(column)) else name
    return None


def _answer(name: str) -> str:
    return re.sub(r"^tested[ _]", "", match_key(name))


def _outranks(name: str, other: str) -> bool:
    if _HEALTHY.fullmatch(name):
        return False
    negated = _NEGATION.match(other) and other.endswith(name) and not _WELLBEING.fullmatch(name)
    named = _DISEASED.fullmatch(name) or _HEALTHY.fullmatch(other)
    return bool(negated or named or (name, other) == ("m", "b"))
