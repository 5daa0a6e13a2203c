"""What column names and class names usually mean."""

import re
from collections.abc import Sequence

from classifier.data.cells import match_key

_PATIENT = "patient|pat|pt|subject|participant|person|patienten|paciente"
_PERSON = re.compile(rf"({_PATIENT}|mrn|nhs|u?subjid)(id|no|nr|num|number|nummer)?( .*)?")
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
_NAMELESS = re.compile(r"status|result|group|condition|event|y|num|(column|v|x) ?\d+")
_DISEASE_EVENT = re.compile(
    r"(.* )?(disease|cancer|malignan\w+|recurr\w+|relapse\w*|death|died|dead|mortality)( .*)?"
)
_QUALIFIER = re.compile(r"\b(final|primary|main|clinical|true|is|has|the)\b")
_BACKGROUND = re.compile(
    r"(.* )?(sex|gender|geschlecht|sexe|sexo|male|female|smok\w+|raucher\w*|fum\w+|alcohol|race"
    r"|marital|history|hx|prior|previous|family|choice|age|blood|asa|nyha|social)( .*)?"
)
_WELLBEING = re.compile(
    r"(.* )?(surviv\w+|alive|living|lived|healthy?|well|benign|normal|cured?|free|no|not|ok"
    r"|favou?rable|good|stable|recover\w*|remission|respon[sd]\w*|improv\w+|success\w*"
    r"|heal(ed|ing)|resolved|cleared|controlled|discharged|independent|viable|negative|censor\w*"
    r"|gesund|geheilt|lebt|lebend|überleb\w+|gutartig|sain|vivant|guéri|sano|vivo|curado)( .*)?"
)
_ANSWER_PENDING = re.compile(
    r"(.* )?(pending|await\w*|outstanding|unsure"
    r"|unknown|undetermined|indeterminate|inconclusive|equivocal"
    r"|unclear|uncertain|tb[acd]|unbekannt|ausstehend|unklar|inconnue?|pendiente|desconocido)"
    r"( (results?|biopsy|histology|pathology|review|diagnosis|status|outcome))?"
    r"|(not|no|nicht) (yet )?(known|done|available|applicable|reported|recorded|assessed|tested"
    r"|evaluated|evaluable|determined|specified|stated|result|data|bekannt)( yet)?"
    r"|await\w* .*|to follow|do(n t| not) know"
    r"|missing|unk|n a|nd|n d|offen|en attente|in progress|to be (confirmed|determined)"
    r"|lost( to follow ?up)?|ltfu|non ?diagnostic|(inadequate|insufficient)( sample)?|refused|"
)
_MEASUREMENT = re.compile(
    r"(.* )?(age|alter|weight|gewicht|height|size|count|level|volume|area|platelets?|income|cost"
    r"|score|dose|load|days|weeks|months|years?|g|kg|mg|ml|mm|cm)( .*)?"
)
_INSTITUTION = re.compile(
    r"(.* )?(provider|doctor|physician|surgeon|clinician|nurse|rater|reader|site|cent(er|re)"
    r"|clinic|ward|practice|facility|batch|plate|scanner|device)( .*)?"
)
_BOOKKEEPING = re.compile(r"redcap_\w+|\w+_complete|complete\?.{0,6}|repeat inst(rument|ance)")

_SPAN = r"(time|days?|weeks|months?|mos|years|yrs|duration|zeit|tage|monate|jahre|tiempo|meses)"
_ENDPOINT = r"(os|dfs|pfs|rfs|efs|dss|dmfs|dfi|pfi|ttp|tte|fu|fup|surv|survival|event|censor\w*)"
_END = r"(last|death|event|relapse|recurrence|progression|metastas[ie]s|failure|censor\w*)"
_FOLLOW_UP = re.compile(
    rf"(.* )?(follow(ed)? ?up\w*|nachbeobachtung\w*|überlebenszeit|seguimiento|suivi"
    rf"|({_ENDPOINT}|observation|person|(disease|{_END}) free) ?(in )?{_SPAN}"
    rf"|{_SPAN} (of )?({_ENDPOINT}|survived|followed|observed|at risk)"
    rf"|{_SPAN} (to|until|till) {_END}|{_END}( contact)? ({_SPAN} to|time)"
    rf"|(overall|free|specific) survival|[drs]time|tstop|lenfol)( .*)?"
    r"|dfs|pfs|rfs|efs|dmfs|surv|survival"  # not OS, which is also the left eye
)
_HISTORY = re.compile(
    r"(.* )?(since|before|prior|ago|old|age|birth|smok\w+|pack|symptoms?|gestation\w*|education"
    r"|school\w*|per|prothrombin|thromboplastin|clotting|doubling|exercise|sleep|onset)( .*)?"
)
_EVENT = re.compile(
    r"(.* )?(status|outcome|event|cens\w*|death|died|dead|deceased|alive|living|mortality|surviv\w+"
    r"|relapse\w*|recurr\w+|progress\w+|rezidiv|tod|verstorben|os|dfs|pfs|rfs)( .*)?"
)
_DATE = re.compile(r"(.* )?(date|dob|datum|fecha|timestamp|birthday|birthdate)( .*)?")

_NO = {"0", "no", "n", "false", "f", "absent", "absence", "negative", "neg", "-", "-1"}
_NO |= {"nein", "non"}
_YES = {"1", "yes", "y", "true", "t", "present", "presence", "positive", "pos", "+", "ja", "oui"}
_HEALTHY = re.compile(
    r"healthy|benign[eo]?|normal|controls?|ctrl|well|alive|survived|gesund|gutartig|bénin"
    r"|(healthy|normal)[-_ ](controls?|donors?|volunteers?|subjects?|tissue|samples?)"
)
_DISEASED = re.compile(
    r"malign\w*|cancer\w*|tumou?r|carcinoma|diseased?|sick|ill|abnormal|cases?|patients?|dead"
    r"|affected|infected|died|deceased|krank|bösartig|malin"
)
_NEGATION = re.compile(r"(no|not|non|without)[-_ ]?")  # "un" mostly negates what is good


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
    return bool(_PERSON.fullmatch(words(name)))


def names_date(name: object) -> bool:
    return bool(_DATE.fullmatch(words(name)))


def diagnosis_likeness(name: object) -> int:
    """2 for a name such as "diagnosis", 1 for one such as "status", otherwise 0."""
    plain = words(name)
    return 2 if _DIAGNOSIS.fullmatch(plain) else int(bool(_MAY_DIAGNOSE.fullmatch(plain)))


def diagnosis_evidence(name: object, classes: list[str]) -> float:
    """How much a column's name and its classes' names say that it is the diagnosis, from -1."""
    plain = " ".join(_QUALIFIER.sub("", words(name)).split())
    if _BACKGROUND.fullmatch(plain):
        return -1
    alone = " " not in plain  # "class" says more than "risk class"
    if _DIAGNOSIS.fullmatch(plain):
        by_name = 4.0 if plain == "dx" else 5 if alone else 2  # "dx" is as often a history
    elif _DISEASE_EVENT.fullmatch(plain):
        by_name = 3 if alone else 2
    elif _MAY_DIAGNOSE.fullmatch(plain):
        by_name = 2 if alone else 0.5
    else:
        by_name = 0
    disease = disease_by_name(classes) if len(classes) == 2 else None
    if disease is None:
        return by_name
    # Any finding can be abnormal, and any habit can be negated.
    keys = {match_key(value) for value in classes}
    named = names_disease(disease) or keys == {"b", "m"} or any(map(_HEALTHY.fullmatch, keys))
    return by_name + (2.5 if named and "abnormal" not in keys else 0.5)


def names_any_outcome(name: object) -> bool:
    """A name such as "target", which does not say what the outcome is."""
    plain = words(name)
    return bool(_DIAGNOSIS.fullmatch(plain) or _NAMELESS.fullmatch(plain))


def names_disease(value: str) -> bool:
    """A class such as "malignant" or "recurrence", and not its negation."""
    plain = words(value)
    named = _DISEASED.fullmatch(plain) or _DISEASE_EVENT.fullmatch(plain)
    return bool(named and not _NEGATION.match(plain) and not _WELLBEING.fullmatch(plain))


def names_no_diagnosis(value: str) -> bool:
    """A class such as "pending" or "[Not Available]"."""
    return not set(value) <= set("+-") and bool(_ANSWER_PENDING.fullmatch(words(value.lower())))


def names_measurement(name: object) -> bool:
    return bool(_MEASUREMENT.fullmatch(words(name)))


def names_institution(name: object) -> bool:
    """Whether an identifier is of something that many patients share, such as a doctor."""
    return bool(_INSTITUTION.fullmatch(words(name))) and not names_patient(name)


def names_bookkeeping(name: object) -> bool:
    """A column that REDCap adds to an export."""
    return bool(_BOOKKEEPING.fullmatch(str(name).casefold()))


def follow_up_likeness(name: object) -> int:
    """3 for a name such as "survival months", 2 for "time", 1 for "study days", otherwise 0."""
    plain = words(name)
    if _FOLLOW_UP.fullmatch(plain):
        return 3
    if _HISTORY.fullmatch(plain) or plain in ("weeks", "day", "month"):  # gestation; the calendar
        return 0
    if re.fullmatch(rf"{_ENDPOINT}|{_SPAN}( (in )?{_SPAN})?", plain) and plain != "duration":
        return 2
    return int(bool(re.search(rf"\b{_SPAN}\b", plain)))


def names_event(name: object) -> bool:
    """A column or class such as "relapse", for which patients are followed over time."""
    return bool(_EVENT.fullmatch(words(name)))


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


def are_answers(classes: Sequence[str]) -> bool:
    """Two classes that only say yes and no."""
    return len(classes) == 2 and disease_by_answer(list(classes), "") is not None


def _answer(name: str) -> str:
    return re.sub(r"^tested[ _]", "", match_key(name))


def _outranks(name: str, other: str) -> bool:
    if _HEALTHY.fullmatch(name):
        return False
    if _WELLBEING.fullmatch(words(name)):  # "not healthy" is the disease; "recovered" never is
        return bool(_HEALTHY.fullmatch(other) and _NEGATION.match(name) and name.endswith(other))
    negated = _NEGATION.match(other) and other.endswith(name)
    named = _DISEASED.fullmatch(name) or _HEALTHY.fullmatch(other)
    return bool(negated or named or (name, other) == ("m", "b"))
