"""Reading a figure as a person would: by its titles, its legend and the names on its axes."""

import pandas as pd

VERMILION, BLUE = "#D55E00", "#0072B2"  # disease and health, on every page


def titles(figure):
    layout = figure.layout
    return layout.title.text, layout.xaxis.title.text, layout.yaxis.title.text


def trace(figure, name):
    (found,) = [each for each in figure.data if each.name == name]
    return found


def points(figure, name):
    return list(trace(figure, name).x), list(trace(figure, name).y)


def named(axis, places):
    names = dict(zip(axis.tickvals, axis.ticktext, strict=True))
    return [names[place] for place in places]


def bars(figure):
    """The length of each horizontal bar by its name, from the top down."""
    assert figure.layout.yaxis.autorange == "reversed"
    drawn = figure.data[0]
    assert drawn.orientation == "h"
    return dict(zip(named(figure.layout.yaxis, drawn.y), drawn.x, strict=True))


def colours(figure):
    return dict(zip(bars(figure), figure.data[0].marker.color, strict=True))


def cells(figure):
    """A heat map as a table."""
    return pd.DataFrame(
        figure.data[0].z, list(figure.layout.yaxis.ticktext), list(figure.layout.xaxis.ticktext)
    )
