import msgspec
import numpy as np
import pandas as pd
import pytest

from classifier import Cohort, InputError
from classifier.data.column_choices import ColumnChoices
from classifier.data.columns import column_kinds
from classifier.data.events import event_name
from classifier.data.generated import relapse_table
from classifier.data.questions import OpenQuestion
from classifier.data.roles import Roles
from classifier.data.split import SplitPlan, make_split
from classifier.views import survival

TIME = "follow-up years"


@pytest.fixture
def table():
    return relapse_table(300)


def cohort_of(table, **choices):
    return Cohort.from_table(table, "relapse", **{"time": TIME, "horizon": 5} | choices)


def with_dates(table, spell):
    start = pd.Series(pd.date_range("2004-01-01", periods=len(table), freq="5D"))
    end = start + pd.to_timedelta((table[TIME] * 365.25).round(), "D")
    return table.drop(columns=TIME).assign(surgery=spell(start), last_seen=spell(end))


def asked(table, **choices):
    with pytest.raises(OpenQuestion) as caught:
        ColumnChoices(label="relapse", **choices).settle(table, column_kinds(table))
    return {question.argument: question for question in caught.value.questions}


def test_the_censored_are_usable_but_never_counted_as_well(table):
    cohort, times, relapsed = cohort_of(table), table[TIME], table["relapse"] == "yes"
    events, censored = relapsed & (times <= 5), ~relapsed & (times < 5)
    free = 300 - events.sum() - censored.sum()
    assert cohort.labels.tolist() == events.tolist()
    assert len(cohort.usable) == 300
    assert cohort.class_sizes().to_dict() == {
        "no relapse within 5 years": free,
        "relapse within 5 years": events.sum(),
        "censored before 5 years": censored.sum(),
    }
    assert f"{free} were event-free and {censored.sum()} were censored" in cohort.describe()
    assert TIME not in cohort.features
    tested = cohort.follow_up.counts(make_split(cohort, SplitPlan()).test)
    assert tested == pytest.approx(cohort.class_sizes().to_numpy() / 10, abs=0.5)


def test_the_roles_rebuild_the_cohort_under_any_names(table):
    cohort = cohort_of(table, names={TIME: "seen for", "relapse": "recurrence"})
    assert cohort.classes.names[1] == "recurrence within 5 years"
    assert cohort.narrowed(("age",)).roles.horizon.columns == ("seen for",)
    roles = msgspec.json.decode(msgspec.json.encode(cohort.as_filed.roles), type=Roles)
    assert Cohort.from_roles(table, roles).labels.tolist() == cohort.labels.tolist()
    kinds = column_kinds(table)
    assert ColumnChoices.of(roles, kinds).settle(table, kinds).roles == roles
    other = roles.follow_up(table[100:], cohort.classes)
    assert other.labels.tolist() == cohort.labels[100:].tolist()
    with pytest.raises(InputError, match="no column “follow-up years”"):
        roles.follow_up(table.drop(columns=TIME), cohort.classes)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"horizon": None}, "supports 5 years: give horizon=5"),
        ({"horizon": 12}, "Too few were followed for 12 years.*horizon=5"),
        ({"horizon": 0.001}, "0 events, too few"),
        ({"horizon": -1}, "number above 0"),
        ({"horizon": "5"}, "number above 0"),
        ({"time": None}, "horizon needs the follow-up"),
        ({"time": "relapse"}, "has another role"),
        ({"time_unit": "moons"}, "Choose from “years”"),
        ({"features": ["age", TIME]}, "is the follow-up"),
        ({"censored": ["gone"]}, "No row of “relapse” is “gone”"),
    ],
)
def test_arguments_that_cannot_be_meant(table, choices, message):
    with pytest.raises(InputError, match=message):
        cohort_of(table, **choices)


@pytest.mark.parametrize(
    ("cell", "fault"), [(np.nan, "missing"), (-2.5, "negative"), (">5", "plain number,")]
)
def test_bad_times_are_named_by_row_unless_the_row_has_no_outcome(table, cell, fault):
    table[TIME] = [cell if row in (2, 7) else time for row, time in enumerate(table[TIME])]
    with pytest.raises(InputError, match=f"{fault} in patient rows 3 and 8"):
        cohort_of(table)
    table.loc[[2, 7], "relapse"] = None
    assert len(cohort_of(table).usable) == 298


def test_a_table_without_events_is_refused(table):
    with pytest.raises(InputError, match="only one class, “no”"):
        cohort_of(table.assign(relapse="no"))


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%B %d, %Y", "%d-%b-%y", "%Y%m%d"],
)
def test_dates_in_any_spelling_give_the_times(table, form):
    dated = with_dates(table, lambda days: days.dt.strftime(form))
    cohort = cohort_of(dated, time=("surgery", "last_seen"))
    assert cohort.follow_up.times == pytest.approx(table[TIME], abs=3 / 365)
    assert cohort.roles.horizon.text == "5 years"


def test_excel_day_numbers_and_an_end_before_its_start(table):
    dated = with_dates(table, lambda days: (days - pd.Timestamp("1899-12-30")).dt.days)
    cohort = cohort_of(dated, time=("surgery", "last_seen"), horizon=1000, time_unit="days")
    assert cohort.follow_up.times.tolist() == (dated["last_seen"] - dated["surgery"]).tolist()
    dated.loc[4, "last_seen"] = dated.loc[4, "surgery"] - 1
    with pytest.raises(InputError, match="before the start “surgery” in patient row 5"):
        cohort_of(dated, time=("surgery", "last_seen"))


def test_unclear_dates_are_asked_about_and_an_anniversary_is_a_whole_year(table):
    years = np.ceil(table[TIME]).astype(int)
    dated = table.assign(start="03/04/2009", end=[f"03/04/{2009 + each}" for each in years])
    with pytest.raises(InputError, match="Set day_first"):
        cohort_of(dated, time=("start", "end"))
    cohort = cohort_of(dated, time=("start", "end"), day_first=True)
    assert cohort.follow_up.times.tolist() == years.tolist()


def test_a_third_outcome_is_asked_about_but_the_lost_are_just_censored(table):
    well = table.index[table["relapse"] == "no"]
    plain = cohort_of(table)
    table.loc[well[:9], "relapse"] = "lost to follow-up"
    assert cohort_of(table, positive="yes").class_sizes().equals(plain.class_sizes())
    table.loc[well[9:20], "relapse"] = "other death"
    with pytest.raises(InputError, match="also holds “other death”.*censored"):
        cohort_of(table, positive="yes")
    with pytest.raises(InputError, match="also holds “other death”"):
        cohort_of(table, positive="yes", censored=["no"])
    cohort = cohort_of(table, positive="yes", censored=["other death"])
    assert cohort.class_sizes().equals(plain.class_sizes())
    assert "Follow-up ends at “other death”" in cohort.describe()


def test_the_page_asks_where_python_leaves_the_time_out(table):
    assert TIME in Cohort.from_table(table, "relapse").leaks
    question = asked(table)["horizon"]
    assert (question.columns, question.suggested) == ((TIME,), 5)
    dated = with_dates(table, lambda days: days.astype(str)).assign(birth_date="1950-01-31")
    assert asked(dated)["horizon"].columns == ("surgery", "last_seen")


def test_leaks_are_judged_by_the_event_and_honest_times_stay(table):
    relapsed, rng = table["relapse"] == "yes", np.random.default_rng(0)
    table["second line"] = np.where(relapsed, "given", "not given")
    table["x"] = (table[TIME] * 365).round() + 0.5
    table["months ill"] = rng.uniform(1, 30, 300) + 12 * ~relapsed
    assert cohort_of(table, horizon=2).leaks.keys() == {"second line", "x"}


@pytest.mark.parametrize(
    ("label", "values", "name"),
    [
        ("DEATH_EVENT", ["1"], "death"),
        ("relapse_or_death", ["yes"], "relapse or death"),
        ("OS_STATUS", ["1:DECEASED"], "death"),
        ("status", ["1"], "event"),
        ("status", ["2"], "event"),
        ("alive", ["no"], "event"),
        ("censored", ["0"], "event"),
        ("outcome", ["Dead", "relapsed"], "death or relapse"),
    ],
)
def test_the_events_name(label, values, name):
    assert event_name(label, values) == name


def test_curves_by_a_column_say_who_is_at_risk_and_whether_they_differ(table):
    cohort = cohort_of(table)
    figure, at_risk, test = survival.cohort_curves(cohort, "positive nodes")
    nodes = table["positive nodes"]
    assert at_risk.cells.index.tolist() == ["up to 0", "over 0, up to 2", "over 2"]
    assert at_risk.cells.loc["over 2", "4"] == str(((nodes > 2) & (table[TIME] >= 4)).sum())
    risk = cohort.follow_up.risk(nodes.to_numpy() > 2)
    assert at_risk.cells.loc["over 2", "Risk within 5 years"].startswith(f"{risk:.1%}")
    (line,) = figure.chart.select_traces({"name": "over 2"})
    assert line.y[line.x == 5][-1] == pytest.approx(1 - risk)
    assert "more than chance explains" in test.text
    assert "chance could explain" in survival.cohort_curves(cohort, "body mass index")[2].text
    gaps = table["Ki-67 in per cent"].isna().sum()
    assert f"{gaps} rows without" in survival.cohort_curves(cohort, "Ki-67 in per cent")[3].text
