"""The example: the Wisconsin Diagnostic Breast Cancer table."""

from importlib.resources import files

from classifier.data.words import Words

EXAMPLE_NAME = "Wisconsin Diagnostic Breast Cancer"
EXAMPLE_CREDIT = (
    "Collected and diagnosed by W. H. Wolberg, W. N. Street and O. L. Mangasarian, University of "
    "Wisconsin (CC BY 4.0). The file says M for malignant and B for benign."
)
EXAMPLE_WORDS = Words(values={"diagnosis": {"M": "malignant", "B": "benign"}})


def example_bytes() -> bytes:
    """The example as a CSV file."""
    return files("classifier.data").joinpath("wdbc.csv").read_bytes()
