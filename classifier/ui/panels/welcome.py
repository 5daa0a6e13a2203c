"""The first screen: what the user will get, and the three steps to it."""

from base64 import b64encode

import streamlit as st

from classifier.charts.theme import DISEASE, FAINT, HEALTHY, NEUTRAL

_STYLE = """
.cc-steps { display: flex; flex-wrap: wrap; gap: 1rem; }
.cc-steps p { margin: 0; }
.cc-steps .cc-card { flex-basis: 14rem; }
.cc-steps img { display: block; width: 100%; height: 9rem; margin: 0.4rem 0 0.8rem; }
.cc-steps .cc-card strong { font-size: 1.1rem; }
"""
_OUTLINE = f'fill="none" stroke="{NEUTRAL}" stroke-width="1.5"'


def show() -> None:
    """The pictures are sketches without a number, so that none can pass for a result."""
    steps = [
        (
            "Load your table",
            "A row for each patient, from Excel, SPSS, Stata or a CSV file. You are asked about "
            "whatever is unclear.",
            _table(),
        ),
        (
            "See what predicts",
            "The models train at once and are tested on patients they have not seen. You get one "
            "risk for each patient, with its reasons.",
            _findings(),
        ),
        (
            "Hand it over",
            "A risk calculator that works offline, a nomogram to print, and a draft manuscript "
            "for Word.",
            _files(),
        ),
    ]
    cards = "".join(
        f'<div class="cc-card">{_picture(shapes)}'
        f"<strong>{number}. {title}</strong><p>{text}</p></div>"
        for number, (title, text, shapes) in enumerate(steps, 1)
    )
    st.header("From your table to a risk calculator, in three steps", anchor=False)
    st.html(f'<style>{_STYLE}</style><div class="cc-steps">{cards}</div>')


def _picture(shapes: str) -> str:
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 240 120">{shapes}</svg>'
    return f'<img alt="" src="data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}">'


def _bar(x: float, y: float, width: float, colour: str = FAINT) -> str:
    return f'<rect x="{x}" y="{y}" width="{width}" height="5" rx="2.5" fill="{colour}"/>'


def _dot(x: float, y: float, is_ill: bool, other: str = HEALTHY) -> str:
    return f'<circle cx="{x}" cy="{y}" r="3.5" fill="{DISEASE if is_ill else other}"/>'


def _table() -> str:
    shapes = [f'<g {_OUTLINE}><path d="M30 4h180v112H30zM30 25h180"/></g>']
    shapes += [_bar(40 + 34 * column, 12, 24, NEUTRAL) for column in range(5)]
    for row in range(6):
        y = 33 + 14 * row
        shapes += [_bar(40 + 34 * at, y, 12 + (5 * row + 7 * at) % 13) for at in range(4)]
        shapes.append(_dot(188, y + 2.5, row in (1, 4)))
    return "".join(shapes)


def _findings() -> str:
    curve = (
        f'<path d="M14 94C60 90 70 16 122 8V36C82 44 70 106 14 106z" '
        f'fill="{DISEASE}" opacity="0.2"/>'
        f'<path d="M14 100C65 98 76 30 122 22" fill="none" stroke="{DISEASE}" stroke-width="2.5"/>'
        f'<path d="M8 6v106h118" {_OUTLINE}/>'
    )
    people = (_dot(142 + 10 * (at % 10), 14 + 10 * (at // 10), at < 23, FAINT) for at in range(100))
    return curve + "".join(people)


def _files() -> str:
    frames = (
        '<rect x="4" y="8" width="58" height="104" rx="9"/>'
        '<rect x="74" y="8" width="76" height="104"/>'
        '<rect x="162" y="8" width="76" height="104"/>'
    )
    fields = "".join(f'<rect x="12" y="{y}" width="42" height="10" rx="2"/>' for y in (20, 36, 52))
    rulers = "".join(
        f'<path d="M82 {24 + 18 * row}{"v-4v4h10" * ticks}v-4"/>'
        for row, ticks in enumerate((6, 4, 2, 5, 6))
    )
    people = (_dot(15 + 9 * (at % 5), 78 + 10 * (at // 5), at < 4, FAINT) for at in range(15))
    text = [_bar(170, 18, 44, NEUTRAL), *(_bar(170, y, 60) for y in (30, 40, 50, 98))]
    chart = f'<path d="M174 90c2-22 14-26 52-28" fill="none" stroke="{HEALTHY}" stroke-width="2"/>'
    return f"<g {_OUTLINE}>{frames}{fields}{rulers}</g>{''.join([*people, *text])}{chart}"
