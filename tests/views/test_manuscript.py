"""What the manuscript says, against figures that are worked out here, and what its files hold."""

import io
import re
import zipfile
from dataclasses import replace

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from sklearn.metrics import roc_auc_score

import classifier as c
from classifier.blocks import Figure, Heading, Paragraph, SideBySide, Table
from classifier.data.split import make_split
from classifier.kinds.training import Trainer
from classifier.study.model import fit_all
from classifier.study.study import Study
from classifier.study.study_file import Record
from classifier.views.calculator import calculator
from classifier.views.document import manuscript
from classifier.views.export import text_rows
from classifier.views.paper.references import References

QUICK = c.Settings(epochs=100, trees=10, max_features=1)
ODD = "=CRP <b>$x^$</b> & \x07co"


def patients(size, seed, older=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "id": [f"ZQ{seed}{number:04}" for number in range(size)],
            "age": random.normal(60 + older, 10, size).round(),
            ODD: random.lognormal(0, 1, size).round(2),
            "sex": random.choice(["f", "m"], size),
        }
    )
    score = (table["age"] - 62) / 5 + (table["sex"] == "m")
    table["diagnosis"] = np.where(random.logistic(size=size) < score, "cancer", "healthy")
    table.loc[::11, ODD] = np.nan
    return table


TABLE, OTHERS = patients(200, 1), patients(90, 2, older=8)
TABLE.loc[:6, "diagnosis"] = None
TABLE.loc[8, ODD] = 98765.4321
USED = TABLE[7:]


@pytest.fixture(scope="module")
def study():
    trained = c.train(c.Cohort.from_table(TABLE), settings=QUICK)
    return replace(trained, record=replace(trained.record, external=OTHERS))


@pytest.fixture(scope="module")
def paper(study):
    folds = c.cross_validate(study.cohort, 1, 3, QUICK)
    return manuscript(study, folds, study.validate(OTHERS))


@pytest.fixture(scope="module")
def word_file(paper):
    return paper.to_docx()


def prose(paper):
    parts = [getattr(block, "items", [getattr(block, "text", "")]) for block in paper.blocks]
    return " ".join(text for part in parts for text in part)


def table(paper, corner):
    return next(each.cells for each in paper.tables.values() if each.corner == corner)


def figures(paper):
    parts = (each.blocks if isinstance(each, SideBySide) else [each] for each in paper.blocks)
    return [each for part in parts for each in part if isinstance(each, Figure)]


def test_it_has_the_parts_of_a_paper_in_order(paper):
    assert [
        each.text for each in paper.blocks if isinstance(each, Heading) and each.level == 1
    ] == [
        *("Abstract", "Introduction", "Methods", "Results", "Discussion", "Declarations"),
        *("References", "Supplement", "TRIPOD+AI checklist"),
    ]
    page = BeautifulSoup(paper.to_html(), "html.parser")
    assert page.main.text.count("not a medical device") == 1
    assert not page.select("[src], [href], td b, th b")


def test_the_abstract_leads_with_the_external_figures(paper, study):
    results = study.classify(OTHERS.drop(columns="diagnosis"))
    ill, flagged = OTHERS["diagnosis"] == "cancer", results["recommended_diagnosis"] == "cancer"
    auc = roc_auc_score(ill, results["recommended_risk"])
    cases = (USED["diagnosis"] == "cancer").sum()
    assert re.search(
        rf"Results: Of 193 patients, {cases} \({cases / 193:.1%}\) had the outcome. In external "
        rf"validation \(90 patients\), the AUC was {auc:.3f} \(95% "
        rf"CI [^)]*\), sensitivity {flagged[ill].mean():.1%} \([^)]*\) and specificity "
        rf"{1 - flagged[~ill].mean():.1%}",
        prose(paper),
    )
    assert "external validation" in paper.title
    assert "needs external validation" not in prose(paper)


def test_the_flow_diagram_accounts_for_every_row(paper, study):
    boxes = [note.text.split("<br>") for note in figures(paper)[0].chart.layout.annotations]
    boxes = {lines[0]: lines[1:] for lines in boxes}
    assert "In the table: 200 rows" in boxes
    assert boxes["Left out: 7 rows"] == ["7: no diagnosis is recorded"]
    sizes = [int(boxes[part][0].split()[0]) for part in ("Training", "Validation", "Test")]
    assert sum(sizes) == 193
    tested = TABLE["diagnosis"][study.split.test].value_counts()
    assert boxes["Test"][1:] == [f"“{name}”: {tested[name]}" for name in ("healthy", "cancer")]


def test_table_one_has_standardised_differences(paper):
    cells = table(paper, "Predictor")
    ill, well = (USED[USED["diagnosis"] == name] for name in ("cancer", "healthy"))
    spread = np.sqrt((ill["age"].var() + well["age"].var()) / 2)
    difference = (ill["age"].mean() - well["age"].mean()) / spread
    assert cells.loc["age", "Standardised difference"] == f"{difference:.2f}"
    men = (ill["sex"] == "m").sum()
    assert cells.loc["sex: m"].iloc[2] == f"{men} ({men / len(ill):.0%})"
    assert cells["Missing"].tolist() == ["0", f"{USED[ODD].isna().sum()} (9%)", "0"]


def test_case_mix_sets_training_against_external_patients(paper, study):
    ours, theirs = TABLE["age"][study.split.learning], OTHERS["age"]
    training, external, *_, shown = table(paper, "Characteristic").loc["age"]
    assert [float(cell.split()[0]) for cell in (training, external)] == [
        ours.median(),
        theirs.median(),
    ]
    difference = (theirs.mean() - ours.mean()) / np.sqrt((ours.var() + theirs.var()) / 2)
    assert shown == f"{difference:.2f}"
    assert re.search("standard deviations in [^.]*“age”", prose(paper))


def test_subgroups_count_their_own_patients(paper, study):
    flagged = study.classify(OTHERS.drop(columns="diagnosis"))["recommended_diagnosis"] == "cancer"
    cells, middle = table(paper, "Subgroup"), OTHERS["age"].median()
    for name, inside in {
        "sex: f": OTHERS["sex"] == "f",
        f"age: over {middle:g}": OTHERS["age"] > middle,
    }.items():
        ill = inside & (OTHERS["diagnosis"] == "cancer")
        assert cells.loc[name, "Patients"] == str(inside.sum())
        assert cells.loc[name].iloc[1].endswith(f"\n{(flagged & ill).sum()} of {ill.sum()}")


def test_a_few_external_patients_are_not_given_away(study):
    few = OTHERS[:3].assign(age=[41.125, 57.375, 63.875])
    with_few = replace(study, record=replace(study.record, external=few))
    paper = manuscript(with_few, study.validate(few))
    cells = " ".join(str(text_rows(each)) for each in paper.tables.values())
    assert "57.3" not in cells
    assert table(paper, "Characteristic").shape[0] == 1


def test_every_label_and_citation_points_to_something(paper):
    captions = [each.caption for each in [*paper.tables.values(), *figures(paper)]]
    labels = {found[0] for text in captions if (found := re.match(r"\w+ S?\d+", text))}
    items = table(paper, "Item")
    mentioned = set(re.findall(r"(?:Table|Figure) S?\d+", prose(paper) + items.to_csv()))
    assert {label for label in labels if "S" not in label} <= mentioned <= labels
    headings = {each.text for each in paper.blocks if isinstance(each, Heading)}
    assert set(re.findall(r": ([A-Z][^;]*)", ";".join(items.iloc[:, 1]))) <= headings
    assert len(items) == 52
    assert (items.iloc[:, 1] + items.iloc[:, 2]).str.len().all()
    cited = [int(number) for number in re.findall(r" \[(\d+)\]", prose(paper))]
    listed = re.findall(r"(\d+)\. [A-Z]\w+ [A-Z]{1,3}\b", prose(paper))
    assert cited == list(map(int, listed)) == list(range(1, len(cited) + 1))
    assert len(cited) > 12


def test_a_disease_is_not_taken_for_a_method():
    cited = References().cite(Paragraph("“Wilson's disease” had Wilson's interval."))
    assert cited.text == "“Wilson's disease” had Wilson's [1] interval."


def test_the_word_file_has_real_tables_captions_and_headings(paper, word_file):
    document = docx.Document(io.BytesIO(word_file))
    printed = [each for each in paper.blocks if isinstance(each, Table)]
    for written, wanted in zip(document.tables, printed, strict=True):
        rows = [[cell.text for cell in row.cells] for row in written.rows]
        assert rows == [[text.replace("\x07", " ") for text in row] for row in text_rows(wanted)]
    assert len(document.element.xpath("//w:tbl/w:tr[1]/w:trPr/w:tblHeader")) == len(printed)
    by_style = pd.DataFrame([(each.style.name, each.text) for each in document.paragraphs])
    texts = by_style.groupby(0)[1].agg(list)
    assert texts["Heading 1"][:3] == ["Abstract", "Introduction", "Methods"]
    assert texts["Caption"][0] == "Figure 1. Flow of patients."
    assert len(texts["Caption"]) == len(printed) + len(document.inline_shapes)


def test_the_workbook_has_every_table_as_text(paper):
    book = openpyxl.load_workbook(io.BytesIO(paper.to_xlsx()))
    assert book.sheetnames == list(paper.tables)
    assert {cell.data_type for sheet in book for row in sheet["A2:B3"] for cell in row} == {"s"}
    assert book["Table 1"]["A1"].value == paper.tables["Table 1"].caption
    name = book["Table 1"]["A4"]
    assert (name.value[:8], name.data_type) == ("=CRP <b>", "s")


def test_no_file_holds_a_patient(paper, word_file, study):
    page = BeautifulSoup(paper.to_html(), "html.parser")
    page.script.decompose()  # Plotly itself
    texts = [str(page)]
    for content in (word_file, paper.to_xlsx()):
        with zipfile.ZipFile(io.BytesIO(content)) as parts:
            texts += [parts.read(name).decode() for name in parts.namelist() if ".xml" in name]
    assert not re.search(r"ZQ[12]0\d{3}|98,?765\b", " ".join(texts))
    traces = [trace for each in figures(paper) for trace in each.chart.data]
    numbers = np.concatenate([np.array(trace[axis], float) for trace in traces for axis in "xy"])
    risks = study.classify(OTHERS).filter(like="risk").select_dtypes(float).to_numpy().ravel()
    assert len(numbers) > 1000
    assert np.nanmin(np.abs(numbers[:, np.newaxis] - risks)) > 1e-12


def test_patients_who_were_picked_by_id_are_not_named():
    cohort = c.Cohort.from_table(TABLE, include={"id": TABLE["id"][:150].tolist()})
    paper = manuscript(c.train(cohort, settings=QUICK))
    assert "“id” is not among those chosen in 50 rows" in prose(paper)
    assert "ZQ1" not in prose(paper) + figures(paper)[0].chart.to_json()


def test_a_final_study_is_judged_by_its_cross_validation(study):
    choices = replace(study.record.choices, repeats=1, folds=3)
    paper = manuscript(replace(study, record=Record(choices)).final())
    assert table(paper, "Measure").columns.tolist() == ["1 × 3-fold cross-validation\n193 patients"]
    assert "fitted to all 193 rows" in prose(paper)
    assert "needs external validation" in prose(paper)


def test_a_signature_is_judged_by_its_test_rows_also_when_final(study):
    cohort, plan = study.cohort.narrowed(("age", "sex")), c.SplitPlan()
    trainer = Trainer(cohort, make_split(study.cohort, plan), 0)
    chosen = Study.of(trainer, plan, QUICK, fit_all(trainer, QUICK, lambda _: None), Record())
    before, after = manuscript(chosen), manuscript(chosen.final())
    assert table(before, "Measure").equals(table(after, "Measure"))
    assert "before it was refitted with them" in prose(after)
    for text in map(prose, (before, after)):
        assert "selected from 3 candidates" in text
        assert "and used here: “age” and “sex”" in text
        assert "within each fold" not in text
        assert "that refitting" not in text


def test_the_sample_size_counts_the_candidates_of_a_selection(study):
    def needs(cohort):
        text = prose(manuscript(c.train(cohort, settings=QUICK)))
        return re.search(r"with (\d+) .*?needs at least ([\d,]+) patients", text).groups()

    assert needs(study.cohort.narrowed(("age",))) == needs(study.cohort)
    assert needs(study.cohort)[0] == "3"


@pytest.mark.parametrize(("kept", "error"), [("cancer", "too low"), ("healthy", "too high")])
def test_risks_that_were_clearly_wrong_are_owned_up_to_wherever_they_go(study, kept, error):
    others = patients(900, 3)
    enriched = others[(others["diagnosis"] == kept) | (others.index % 6 == 0)]
    for table, is_off in ((enriched, True), (patients(200, 3), False)):
        external = study.validate(table)
        assert (f"But its risks were {error}." in prose(manuscript(study, external))) == is_off
        assert (f"at face value: they were {error} (" in calculator(study, external)) == is_off


def test_a_comparison_and_its_winner_are_in_the_supplement(study):
    comparison = c.compare(
        study.cohort, 1, algorithms=["LDA", "Dummy"], resamplers=["no resampling"]
    )
    winning = c.train(study.cohort, settings=replace(QUICK, winner=comparison.recipe()))
    paper = manuscript(winning, comparison=comparison)
    supplement = prose(paper).partition("Supplement")[2]
    assert f"won the comparison, {comparison.recipe().name}" in supplement
    assert "each of 2 pipelines selected its own from 3" in supplement
    assert "doi:10.1093/gigascience/giad108" in prose(paper)
    assert docx.Document(io.BytesIO(paper.to_docx())).inline_shapes


def test_noise_in_many_columns_gives_a_short_and_honest_paper():
    random = np.random.default_rng(0)
    genes = pd.DataFrame(random.normal(size=(60, 400))).add_prefix("gene ")
    cohort = c.Cohort.from_table(genes.assign(diagnosis=["cancer", "healthy"] * 30))
    paper = manuscript(c.train(cohort, settings=QUICK))
    assert max(len(each.cells) for each in paper.blocks if isinstance(each, Table)) <= 60
    assert len(table(paper, "Term")) == 401
    assert "was not shown to tell the classes apart" in prose(paper)
    assert "too long to print" in prose(paper)


def test_many_classes_are_each_judged_and_fit_the_page():
    labels = np.arange(240) % 12
    table_of = pd.DataFrame({"size": labels + np.random.default_rng(0).normal(0, 0.5, 240)})
    cohort = c.Cohort.from_table(table_of.assign(diagnosis=[f"type {n:02}" for n in labels]))
    study = c.train(cohort, settings=QUICK)
    paper = manuscript(study)
    called = study.classify(cohort.table.take(study.split.test))["recommended_diagnosis"]
    right = (called == cohort.table["diagnosis"][study.split.test]).groupby(labels[called.index])
    counts = table(paper, "Class").iloc[:, 0].str.partition("\n")[2]
    assert counts.tolist() == [f"{found} of 2" for found in right.sum()]
    assert "DeLong" not in prose(paper)
    assert max(len(each.columns) for each in docx.Document(io.BytesIO(paper.to_docx())).tables) < 10


def test_a_leak_that_was_kept_is_in_the_abstract():
    leaky = USED.assign(tumour=np.where(USED["diagnosis"] == "cancer", USED["age"] % 7, np.nan))
    cohort = c.Cohort.from_table(leaky, features=["age", "tumour"])
    abstract = prose(manuscript(c.train(cohort, settings=QUICK))).partition("Introduction")[0]
    assert "“tumour”, which may give the outcome away" in abstract


def test_external_figures_from_a_saved_study_still_lead(study):
    upside_down = OTHERS.assign(diagnosis=np.where(OTHERS["age"] < 68, "cancer", "healthy"))
    saved = study.to_bytes(study.validate(upside_down))
    text = prose(manuscript(c.load(io.BytesIO(saved)).with_table(TABLE)))
    assert "not shown to tell the classes apart better than chance in external validation" in text


def test_a_recommended_forest_leaves_the_equation_to_the_supplement():
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 2)), columns=["a", "b"])
    crossed = values.assign(diagnosis=np.where(values["a"] * values["b"] > 0, "cancer", "healthy"))
    paper = manuscript(c.train(c.Cohort.from_table(crossed), settings=QUICK))
    assert "The model was the random forest" in prose(paper)
    (label,) = (name for name, each in paper.tables.items() if "The risk equation" in each.caption)
    assert label.startswith("Table S")


def test_a_study_without_patients_is_refused(study):
    with pytest.raises(c.InputError, match="holds no patients"):
        manuscript(c.load(io.BytesIO(study.to_bytes())))
