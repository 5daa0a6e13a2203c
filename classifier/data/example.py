"""The examples: the Wisconsin Diagnostic Breast Cancer table, and a generated one."""

from importlib.resources import files

from classifier.data.column_choices import ColumnChoices
from classifier.data.generated import relapse_table
from classifier.data.words import Words

EXAMPLE_NAME = "Wisconsin Diagnostic Breast Cancer"
EXAMPLE_CREDIT = (
    "Collected and diagnosed by W. H. Wolberg, W. N. Street and O. L. Mangasarian, University of "
    "Wisconsin (CC BY 4.0). The file says M for malignant and B for benign."
)
EXAMPLE_WORDS = Words(values={"diagnosis": {"M": "malignant", "B": "benign"}})

PROGNOSIS_NAME = "Generated example: relapse after breast surgery"
CREDITS = {
    EXAMPLE_NAME: EXAMPLE_CREDIT,
    PROGNOSIS_NAME: "These patients were generated at random, and none is real. The effects are "
    "invented, so conclude nothing about breast cancer from them.",
}
PRESET_COLUMNS = {
    PROGNOSIS_NAME: ColumnChoices(
        label="relapse", patient_id="patient ID", time=("follow-up years",), horizon=5.0
    )
}


def example_bytes() -> bytes:
    """The example as a CSV file."""
    return files("classifier.data").joinpath("wdbc.csv").read_bytes()


def prognosis_bytes() -> bytes:
    """The generated example as a CSV file."""
    return relapse_table().to_csv(index=False).encode()
