"""How people write missing values, numbers and dates. Patterns suit both `re` and Arrow."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from classifier.data.cells import distinct_texts, from_codes, match_key

MISSING = frozenset(
    {"", "?", ".", "-", "--", "–", "—", "na", "n/a", "n.a.", "n.a", "<na>", "nan", "null", "\\n"}
    | {"#n/a", "#value!", "#div/0!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!"}
    | {"#nv", "#wert!", "#bezug!", "#zahl!", "#valeur!", "#¡valor!", "#n/d"}
)

# Words that can only mean "no value", as `match_key` spells them. "ND" may be "not detected".
_NO_VALUE = (
    "unknown", "unk", "unkn", "not known", "missing", "no data", "not available", "unavailable",
    "not applicable", "not done", "not performed", "not tested", "not measured", "not assessed",
    "not evaluated", "not examined", "not recorded", "not reported", "not documented",
    "not stated", "not collected", "not asked", "don't know", "do not know",
    "unbekannt", "keine angabe", "k.a", "fehlt", "fehlend", "nicht erhoben", "inconnu", "inconnue",
    "manquant", "non renseigné", "desconocido", "sin datos", "desconhecido", "sconosciuto",
    "onbekend",
)  # fmt: skip
MISSING_WORDS = frozenset(
    {form.format(word) for word in _NO_VALUE for form in ("{}", "[{}]", "({})")}
    | {word.replace(" ", "_") for word in _NO_VALUE}
    | {"'--", "[discrepancy]", "[completed]"}  # the GDC's and TCGA's own
)

_GENOTYPE = re.compile(r"(?:([a-z])/?\1)+", re.IGNORECASE)
_PLUS_SIGN = re.compile(r"^\+(?=[0-9]$)")  # a file that holds only "+1" is read as numbers
_SPACERS = " '’\u00a0\u202f\u2009"
_THOUSANDS = {".": f"[,{_SPACERS}]", ",": f"[.{_SPACERS}]"}
_NUMBER = {
    mark: rf"[-+−]?(([0-9]+|[1-9][0-9]{{0,2}}({thousands}[0-9]{{3}})+)"
    rf"(\{mark}[0-9]*)?|\{mark}[0-9]+)"
    r"([eE][-+]?[0-9]+)?"
    for mark, thousands in _THOUSANDS.items()
}
NUMBER = re.compile(f"{_NUMBER['.']}|{_NUMBER[',']}")

# A number with a qualifier or a unit, as in "<0.5" or "12 mm". A range such as "10-14" is not.
DRESSED_NUMBER = re.compile(
    r"[<>≤≥~≈=$€£ ]*(?P<number>[-+−]?[.,]?[0-9]([0-9.,]*[0-9])?([eE][-+]?[0-9]+)?)"
    r" ?(?P<unit>[^-–/:0-9 ][^-–0-9]*[23]?)?"
)

_MONTH = r"(jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_TIME = r"[0-9]{1,2}:[0-9]{2}(:[0-9.]+)? ?([ap]m|z|utc|[-+][0-9:]+)?"
DATE = re.compile(
    rf"([a-z]+day,? )?([0-9]{{1,4}}[-./] ?[0-9]{{1,2}}[-./] ?[0-9]{{1,4}}"
    rf"|[0-9]{{1,4}}(st|nd|rd|th|\.)?[- /]?{_MONTH},?[- /]?[0-9]{{2,4}}"
    rf"|{_MONTH}[- ]([0-9]{{1,2}}(st|nd|rd|th)?,? )?[0-9]{{4}}"
    rf"|(19|20)[0-9]{{2}}[-/][01][0-9]|[01]?[0-9]/(19|20)[0-9]{{2}})(,?[ t]{_TIME})?|{_TIME}",
    re.IGNORECASE,
)


def parse_numbers(texts: pa.Array, decimal: str) -> NDArray[np.float64]:
    """Each text's value under one decimal mark. NaN where it is no number."""
    valid = pc.match_substring_regex(texts, f"^{_NUMBER[decimal]}$")
    plain = pc.replace_substring_regex(texts.filter(valid), _THOUSANDS[decimal], "")
    plain = pc.replace_substring(pc.replace_substring(plain, ",", "."), "−", "-")
    values = np.full(len(texts), np.nan)
    values[valid.to_numpy(zero_copy_only=False)] = plain.cast(pa.float64()).to_numpy()
    return values


def number_within(text: str) -> float:
    """The number in a cell such as "<0.5" or "12,5 mm". NaN if there is none, or it is unclear."""
    found = DRESSED_NUMBER.fullmatch(text)
    if not found or re.fullmatch(r"[-+−]?[1-9][0-9]{0,2},[0-9]{3}", found["number"]):
        return np.nan
    try:
        value = float(found["number"].replace(",", ".").replace("−", "-"))
    except ValueError:
        return np.nan
    return value if np.isfinite(value) else np.nan


def merge_spellings(column: pd.Series) -> pd.Series:
    """The column as text, with each category in its commonest spelling."""
    codes, texts = distinct_texts(column)
    keys = category_keys(texts)
    spellings: dict[str, str] = {}
    for code in np.argsort(-np.bincount(codes[codes >= 0], minlength=len(texts)), kind="stable"):
        spellings.setdefault(keys[code], texts[code])
    return from_codes(codes, [spellings[key] for key in keys], column)


def category_keys(texts: list[str]) -> list[str]:
    """What spellings of one category share. Only in genotypes (AA, Aa, aa) does case count."""
    keys = [_PLUS_SIGN.sub("", match_key(text)) for text in texts]
    numeral = None if {"i", "iii", "iv"}.isdisjoint(keys) else "ii"  # a stage is no genotype
    return [
        text if key != numeral and _GENOTYPE.fullmatch(text) else key
        for text, key in zip(texts, keys, strict=True)
    ]
