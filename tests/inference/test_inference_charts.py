import numpy as np
import pytest

from classifier.charts import inference as charts
from classifier.inference import fewest_features, marker_roc, odds_ratios, single_markers
from classifier.inference.wording import p_text, ratio_text
from tests.charts.reading import named, points, titles, trace
from tests.inference.tables import FEATURES, cohort_of, noise, patients


def test_the_forest_plot_puts_each_ratio_beside_its_name():
    cohort = cohort_of(patients().assign(**{"<b>ward": 1.0}))
    table = odds_ratios(cohort, ["<b>ward", *FEATURES], steps={"age": 10})
    figure, known = charts.forest_plot(table, "cancer", {"age": "years"}), table.iloc[1:]
    assert figure.layout.xaxis.type == "log"
    assert titles(figure)[1] == "Odds ratio of cancer (log scale)"
    for name, prefix in (("Adjusted", ""), ("Crude", "crude_")):
        drawn = trace(figure, name)
        assert named(figure.layout.yaxis, np.round(drawn.y)) == [
            "age, per 10 years",
            "marker, per 1",
            "treated: yes vs no",
            "smoker: current vs never",
            "smoker: former vs never",
        ]
        np.testing.assert_allclose(drawn.x, known[prefix + "ratio"])
        np.testing.assert_allclose(drawn.x - drawn.error_x.arrayminus, known[prefix + "low"])
        np.testing.assert_allclose(drawn.x + drawn.error_x.array, known[prefix + "high"])
    written = "{:.2f} ({:.2f} to {:.2f})".format(*table.loc["age", ["ratio", "low", "high"]])
    assert figure.layout.yaxis2.ticktext[:2] == ("no estimate", written)
    assert figure.layout.yaxis.ticktext[0].startswith("&lt;b&gt;")
    assert points(figure, "No association")[0] == [1, 1]


def test_an_interval_off_the_axis_gets_an_arrowhead():
    table = odds_ratios(cohort_of(patients()), steps={"marker": 50})
    figure = charts.forest_plot(table, "cancer")
    heads = [each for each in figure.data if each.marker.symbol == "triangle-right"]
    assert [named(figure.layout.yaxis, np.round(head.y)) for head in heads] == [
        ["marker, per 50"]
    ] * 2
    assert trace(figure, "Adjusted").marker.size[1] == 0


def test_a_wide_forest_plot_says_what_it_shows():
    table = odds_ratios(cohort_of(noise(0, 40, 60))).sort_values("crude_p")
    figure = charts.forest_plot(table, "cancer")
    assert "the clearest 20 of 60" in titles(figure)[0]
    assert figure.layout.annotations[0].text == "Crude"
    assert set(trace(figure, "Crude").x) == set(table.nsmallest(20, "crude_p")["crude_ratio"])


def test_each_curve_encloses_the_auc_in_its_name():
    cohort = cohort_of(patients())
    markers = single_markers(cohort)
    figure = charts.marker_curves({name: marker_roc(cohort, name) for name in FEATURES}, markers)
    for name in FEATURES:
        x, y = points(figure, f"{name} (AUC {markers['auc'][name]:.2f})")
        assert np.trapezoid(y, x) == pytest.approx(markers["auc"][name], abs=0.005)


def test_the_fewest_features_are_ringed():
    fewest = fewest_features(cohort_of(patients()))
    figure, auc = charts.auc_by_features(fewest), fewest.curve["auc"]
    assert points(figure, "Selected inside the folds") == ([1, 2, 3, 4, 5], auc.tolist())
    assert points(figure, "All features")[1] == [auc[5]] * 2
    ringed = points(figure, f"Fewest that do nearly as well: {fewest.count}")
    assert ringed == ([fewest.count], [auc[fewest.count]])


def test_figures_as_text():
    assert [p_text(p) for p in (1e-9, 0.0499, 0.31)] == ["p < 0.001", "p = 0.049", "p = 0.31"]
    assert ratio_text(1.0007, 0.9991, 1.0023) == "1.0007 (0.9991 to 1.0023)"
    assert ratio_text(24.26, 0.0001, 1e5) == "24.3 (< 0.001 to > 999)"
