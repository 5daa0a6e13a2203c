"""Which findings matter: ratios, single markers, added value and the fewest features."""

from classifier.inference.added import AddedValue, added_value
from classifier.inference.aucs import AucComparison, delong
from classifier.inference.differences import standardised_differences
from classifier.inference.fewest import FewestFeatures, fewest_features
from classifier.inference.hazards import fit_hazard_ratios, hazard_ratios
from classifier.inference.markers import compare_markers, marker_roc, single_markers
from classifier.inference.odds import fit_odds_ratios, odds_ratios
from classifier.inference.ratios import Ratios

__all__ = [
    "AddedValue",
    "AucComparison",
    "FewestFeatures",
    "Ratios",
    "added_value",
    "compare_markers",
    "delong",
    "fewest_features",
    "fit_hazard_ratios",
    "fit_odds_ratios",
    "hazard_ratios",
    "marker_roc",
    "odds_ratios",
    "single_markers",
    "standardised_differences",
]
