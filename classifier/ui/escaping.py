"""Users' text inside Streamlit's Markdown, which labels, messages and options all are."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, emoji, icons, colours and arrows are made after backslashes have been resolved.
_STUBBORN = re.compile(r":[^\s]|www\.|@|<-|->|--|[<>~]=", re.IGNORECASE)


def md(text: object) -> str:
    """Markdown that shows `text` as it is, on one line."""
    pieces: list[list[str]] = []
    for word in str(text).split():
        if _STUBBORN.search(word) and pieces and _STUBBORN.search(pieces[-1][0]):
            pieces[-1].append(word)
        else:
            pieces.append([word])
    return " ".join(_literal(" ".join(words)) for words in pieces)


def _literal(text: str) -> str:
    if not _STUBBORN.search(text):
        return _PUNCTUATION.sub(r"\\\g<0>", text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    # Streamlit rewrites this prefix even in code, unless an invisible word joiner parts it.
    return f"{fence} {text} {fence}".replace(":material/", ":\u2060material/")
