"""One tree, drawn by Graphviz."""

from classifier.charts.theme import NEUTRAL, class_colour
from classifier.models.forest.description import Node
from classifier.phrases import as_class, shorten


def draw_tree(nodes: list[Node], classes: tuple[str, ...]) -> str:
    """The tree in the DOT language. Each box is outlined in the colour of its commonest class."""
    classes = tuple(map(as_class, classes))
    lines = [
        'digraph { rankdir=LR; bgcolor="white"; pad=0.15; nodesep=0.12; ranksep=0.3',
        'node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=11, penwidth=2]',
        f'edge [fontname=Helvetica, fontsize=11, color="{NEUTRAL}"]',
    ]
    for node in nodes:
        leading = max(range(len(classes)), key=lambda label: (node.counts[label], label))
        colour = class_colour(leading, len(classes))
        counts = [
            f"{shorten(name, 16)}: {count:,}"
            for name, count in zip(classes, node.counts, strict=True)
            if count
        ]
        heading = f"Votes {classes[leading]}" if node.question is None else f"{node.question}?"
        if node.question is None and len(counts) > 1:
            heading = "Splits its vote"
        texts = [shorten(heading, 40), *_in_lines(counts), *["(continues)"] * node.cut]
        label = "\\n".join(map(_literal, texts))
        fill = f"{colour}30" if node.question is None else "white"
        lines.append(f'{node.number} [label="{label}", color="{colour}", fillcolor="{fill}"]')
        if node.number:
            lines.append(
                f'{node.parent} -> {node.number} [label="{_literal(shorten(node.answer, 30))}"]'
            )
    return "\n".join([*lines, "}"])


def _in_lines(counts: list[str]) -> list[str]:
    return [" · ".join(counts[start : start + 3]) for start in range(0, len(counts), 3)]


def _literal(text: str) -> str:
    """Users' text inside a DOT string, where backslashes, quotes and entities have meaning."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return printable.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
