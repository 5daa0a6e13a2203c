"""What only the user can know."""

from collections.abc import Sequence
from typing import NamedTuple

from classifier.errors import InputError


class Question(NamedTuple):
    """`argument` answers it, in the choices and in `Cohort.from_table`; `in_python` says how.

    `columns` are the columns or values that it is about, and `suggested` a number to offer.
    """

    argument: str
    text: str
    in_python: str
    columns: tuple[str, ...] = ()
    suggested: float | None = None


class OpenQuestion(InputError):
    """Nothing is wrong, but the user has choices to make before training."""

    def __init__(self, message: str, questions: Sequence[Question] = ()) -> None:
        super().__init__(message)
        self.questions = tuple(questions)
