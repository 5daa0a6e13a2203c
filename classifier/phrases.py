"""Small pieces of sentences."""

from collections.abc import Iterable, Mapping


def quoted(names: Iterable[object], most: int = 5) -> str:
    """Names for a message: “a”, “b” and 3 more."""
    texts = [f"“{shorten(str(name))}”" for name in names]
    if len(texts) > most:
        texts[most:] = [f"{len(texts) - most:,} more"]
    return listed(texts)


def listed(items: list[str]) -> str:
    """Items as in a sentence: a, b and c."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(count: int, noun: str) -> str:
    """1 row, 2 rows."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shorten(text: str, length: int = 80) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def the(title: str) -> str:
    """A model's title within a sentence: "the risk equation"."""
    return f"the {title[:1].lower()}{title[1:]}"


def as_class(name: str) -> str:
    """A class's name among numbers: "2 votes for class 1", but "2 votes for benign"."""
    return f"class {name}" if name[:1].isdigit() else name


def risk_text(risk: float) -> str:
    """Never 0% or 100%, which no model can know."""
    return "under 0.1%" if risk < 0.001 else "over 99.9%" if risk > 0.999 else f"{risk:.1%}"


def with_unit(name: str, units: Mapping[str, str]) -> str:
    """A feature's name as a label: CRP (mg/L)."""
    return f"{name} ({units[name]})" if units.get(name) else name


def value_text(value: object) -> str:
    """A patient's value as it was given."""
    if isinstance(value, str):
        return value
    return number_text(float(value), 10) or "missing"  # type: ignore[arg-type]


def number_text(value: float, digits: int = 4) -> str:
    """A number to so many significant digits, with all of its whole part. Empty for NaN."""
    if value != value:
        return ""
    return f"{value:,.0f}" if 10**digits <= abs(value) + 0.5 < 1e15 else f"{value:,.{digits}g}"
