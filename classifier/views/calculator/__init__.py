"""The risk calculator: one HTML file that works offline, and stores and sends nothing."""

from classifier.views.calculator.page import calculator, require_calculator

__all__ = ["calculator", "require_calculator"]
