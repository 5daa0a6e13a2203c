import io
import re

import numpy as np
import pandas as pd


def test_saved_models_give_the_same_results_on_another_server(
    visit, server, installed_server, wdbc
):
    new = wdbc.drop(columns="diagnosis").sample(50, random_state=0)
    user = visit(server).click("Use the example").sees("Cost by epoch")
    user.drag("Epochs", -30).up()
    user.settle().go("Classify").upload(new).sees("One row's votes")
    before, model = user.download("Results as CSV"), user.download("Save the study")
    user = visit(installed_server, "classify").upload(model, "models.zip")
    user.sees("A model file is open").upload(new.sample(frac=1, axis=1, random_state=0))
    after = user.sees("One row's votes").download("Results as CSV")
    workbook = user.download("Results for Excel")
    assert server.traces + installed_server.traces == []
    before, after = (pd.read_csv(io.BytesIO(content), dtype=str) for content in (before, after))
    pd.testing.assert_frame_equal(after[before.columns], before)
    risks = pd.read_excel(io.BytesIO(workbook), engine="openpyxl")["forest_risk"]
    np.testing.assert_allclose(risks, before["forest_risk"].astype(float), rtol=1e-14)


def test_users_text_shows_as_typed_everywhere(visit, server, clinic, tmp_path):
    # Were any of these taken as markup, the browser would ask our own server for /trap.
    names = ["![a](/trap) **b** $x$", "<img src=/trap> :smile:", '=1+1 "q" \\n &amp; a->b']
    classes = {"cancer": "<b>[ill](/trap)", "healthy": ":red[_ok_]"}
    categories = {
        "never": "</script><i>x",
        "former": "@SUM(1) www.a.test",
        "current": "`c` :material/home:",
    }
    table = clinic.replace(classes | categories).set_axis(["id", *names, "diagnosis"], axis=1)
    user, requests, seen = visit(server), [], []
    user.context.on("request", lambda request: requests.append(request.url))

    def look(*expected, page=None):
        page = page or user.settle().page
        text = page.locator("body").evaluate("body => body.textContent").replace("\u2060", "")
        seen.extend(wanted for wanted in expected if wanted not in text)
        assert not page.locator('[src*="trap"], [href*="trap"], [href*="a.test"], .katex').count()

    user.upload(table, "<b>x<b>.csv").type("Disease class", "<b>").sees("taken as the disease")
    look("<b>x<b>.csv", f"are {classes['cancer']}, taken")
    for tab, expected in {
        "Summary": [*names, *categories.values()],
        "Classes and": [*classes.values(), names[1]],
        "Distributions": names[:1],
        "Correlations": names[:2],
    }.items():
        user.tab(tab)
        look(*expected)
    user.go("Train").choose("The weights: what pushes toward each diagnosis")
    look(*names[:2], classes["cancer"])
    user.tab("Midpoint")
    look(*names)
    user.tab("Random forest").choose("Feature importance: what the forest leans on")
    user.choose("One tree, drawn").page.locator('[data-testid="stGraphVizChart"] svg').wait_for()
    assert f"{names[0]}?" in user.page.get_by_test_id("stGraphVizChart").text_content()
    look(*names)
    user.go("Evaluate")
    user.tab("Charts").choose("Risk by outcome")  # the charts that name the classes
    legend = user.page.locator(".js-plotly-plot .legend").first.text_content()
    assert all(name in legend for name in classes.values())
    for tab in ("Answer", "Measures", "Charts", "Mistakes"):
        user.tab(tab)
        look(*classes.values())
    user.tab("Thresholds")
    look(classes["cancer"])
    user.go("Patient")
    look(*names)
    files = [user.download("One-page sheet")]
    user.click("What if")
    assert [
        label.strip() for label in user.page.get_by_test_id("stWidgetLabel").all_inner_texts()[:3]
    ] == names
    user.tab("Many patients").upload(table).sees("One row's votes")
    look(*names, *classes.values())
    exported = pd.read_excel(io.BytesIO(user.download("Results for Excel")), engine="openpyxl")
    pd.testing.assert_frame_equal(exported[names], table[names], check_dtype=False)
    files.append(user.go("Save and report").download("Download the report"))

    for number, content in enumerate(files):
        (path := tmp_path / f"{number}.html").write_bytes(content)
        page = user.context.new_page()
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('script').forEach(script => script.remove())")
        look(*names, *classes.values(), page=page)
    assert page.locator("figure .main-svg").count() > 20
    assert seen == []
    assert [
        url
        for url in requests
        if "trap" in url or not url.startswith((server.url, "file:", "data:", "blob:"))
    ] == []


def test_a_chart_saves_as_a_figure_and_the_sheet_is_one_page(visit, server, tmp_path):
    user = visit(server).click("Use the example").sees("Cost by epoch")
    user.page.locator(".js-plotly-plot").first.hover()
    figure = user.download(re.compile("Download plot")).decode()
    assert figure.startswith("<svg")
    assert "Cost by epoch" in figure
    (tmp_path / "sheet.html").write_bytes(user.go("Patient").download("One-page sheet"))
    user.page.goto((tmp_path / "sheet.html").as_uri())
    assert len(re.findall(rb"/Type\s*/Page\b", user.page.pdf(format="Letter"))) == 1
