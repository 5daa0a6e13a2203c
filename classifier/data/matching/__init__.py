"""Reading other patients in a trained model's terms: the one path for every second table."""

from classifier.data.matching.newcomers import Newcomers, Terms
from classifier.data.matching.questions import Answers, Doubt, Question

__all__ = ["Answers", "Doubt", "Newcomers", "Question", "Terms"]
