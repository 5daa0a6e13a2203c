"""One risk as a number and as 100 people."""

from html import escape

from classifier.blocks import RiskPicture
from classifier.charts.theme import DISEASE, FAINT

STYLE = f"""
.cc-risk {{
  display: flex; flex-wrap: wrap; gap: 0.6rem 2rem; align-items: center; margin-bottom: 0.8rem;
  padding: 0.8rem 1rem; border: 2px solid rgba(127, 135, 145, 0.5); border-radius: 0.5rem;
}}
.cc-risk > div:first-child {{ flex: 1 1 20rem; overflow-wrap: anywhere; }}
.cc-risk strong {{ display: block; font-size: 1.7rem; line-height: 1.3; }}
.cc-risk p {{ margin: 0.1rem 0; }}
.cc-people {{ display: grid; grid-template-columns: repeat(20, 1fr); gap: 2px; flex: 0 1 19rem; }}
.cc-people i {{
  aspect-ratio: 0.6; color: {FAINT}; print-color-adjust: exact;
  background: radial-gradient(ellipse 32% 19% at 50% 21%, currentColor 92%, transparent),
    radial-gradient(ellipse 50% 58% at 50% 100%, currentColor 94%, transparent);
}}
.cc-people i.ill {{ color: {DISEASE}; }}
"""


def render(picture: RiskPicture) -> str:
    sentences = "".join(f"<p>{escape(each)}</p>" for each in picture.sentences)
    people = '<i class="ill"></i>' * picture.ill + "<i></i>" * (100 - picture.ill)
    return (
        f'<style>{STYLE}</style><div class="cc-risk">'
        f"<div><strong>{escape(picture.headline)}</strong>{sentences}</div>"
        f'<div class="cc-people" role="img" aria-label="{escape(picture.description)}">'
        f"{people}</div></div>"
    )
