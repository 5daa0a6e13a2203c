"""One risk as a number and as 100 people."""

from html import escape

from classifier.charts.theme import DISEASE, FAINT

_PERSON = '<circle cx="{x}" cy="{y}" r="2.3"/><path d="M{x} {y}m-3.2 9v-3a3.2 3.2 0 0 1 6.4 0v3z"/>'


def people(count: int, description: str) -> str:
    """A picture of 100 people, of whom `count` have the disease's colour."""
    figures = [_PERSON.format(x=5 + 9 * (at % 20), y=3 + 14 * (at // 20)) for at in range(100)]
    return (
        f'<svg viewBox="0 0 181 70" role="img" aria-label="{escape(description)}">'
        f'<g fill="{DISEASE}">{"".join(figures[:count])}</g>'
        f'<g fill="{FAINT}">{"".join(figures[count:])}</g></svg>'
    )
