"""Figures of inference as text."""

from math import isnan


def p_text(p: float) -> str:
    """Such as "p = 0.008". Rounding never carries a value across 0.05."""
    if p < 0.001:
        return "p < 0.001"
    return f"p = {min(p, 0.049):.3f}" if p < 0.05 else f"p = {p:.2f}"


def ratio_text(ratio: float, low: float, high: float) -> str:
    """A ratio and its interval, with the digits that tell them apart. Empty for NaN."""
    if isnan(ratio):
        return ""
    digits = next((count for count in range(2, 6) if high - low >= 5 * 10.0**-count), 6)

    def text(value: float) -> str:
        if not 0.001 <= value < 1000:
            return "< 0.001" if value < 1 else "> 999"
        return f"{value:.{3 if value < 0.1 else digits if value < 10 else 1}f}"

    return f"{text(ratio)} ({text(low)} to {text(high)})"
