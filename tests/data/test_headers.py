"""Headers of several rows, and REDCap's rows for repeating instruments."""

import io

import openpyxl
import pytest

import classifier as c
from classifier.data.reading import ReadOptions, read_file


def patients(count):
    return [f"P{n},{40 + n},{n}.5,{n + 2}.5,{n + 7},{n + 9},{'MB'[n % 2]}" for n in range(count)]


def read(*lines, **options):
    return read_file("\n".join(lines).encode(), ReadOptions(**options))


PLAIN = "patient_id,age,crp,wbc,hb,plt,diagnosis"
GROUPED = "patient_id,age,Admission CRP,Admission WBC,Day 3 CRP,Day 3 WBC,diagnosis"
HEADERS = {
    "cBioPortal": (
        [
            "#Patient,Age,CRP,WBC,Hb,Plt,Finding",
            "#A code,Years,a,b,c,d,e",
            "#STRING" + ",NUMBER" * 5 + ",STRING",
            "#1" + ",1" * 6,
            PLAIN,
        ],
        PLAIN,
    ),
    "TCGA": ([PLAIN, "patient_id,age,c,w,h,p,finding", "CDE_ID:" + ",CDE_ID:2003301" * 6], PLAIN),
    "cBioPortal without #": (
        ["A,B,C,D,E,F,G", "a,b,c,d,e,f,g", "STRING" + ",NUMBER" * 6, "1" + ",1" * 6, PLAIN],
        PLAIN,
    ),
    "TCGA with a title and a column added": (
        ["BRCA", "", PLAIN, "patient_id,age,c,w,h,p,", "", "CDE_ID:" + ",CDE_ID:7" * 5 + ","],
        PLAIN,
    ),
    "types below": ([PLAIN, "text,integer,real,real,integer,integer,text"], PLAIN),
    "descriptions below": ([PLAIN, "Code,Age then,C protein,White,Red,Platelets,Finding"], PLAIN),
    "numbered above": (["V1,V2,V3,V4,V5,V6,V7", PLAIN], PLAIN),
    "needless groups": (["Person,,Blood,,,,Result", PLAIN], PLAIN),
    "names above": (["patient_id,age,Admission,,Day 3,,diagnosis", ",,CRP,WBC,CRP,WBC,"], GROUPED),
    "names below": ([",,Admission,,Day 3,,", "patient_id,age,CRP,WBC,CRP,WBC,diagnosis"], GROUPED),
    "groups repeated": (
        [",,Admission,Admission,Day 3,Day 3,", "patient_id,age,CRP,WBC,CRP,WBC,diagnosis"],
        GROUPED,
    ),
    "title and units": (
        [
            "Ward 3,,,,,,",
            "patient_id,age,Admission,,Day 3,,diagnosis",
            ",,CRP,WBC,CRP,WBC,",
            ",years,mg/L,G/L,mg/L,G/L,",
        ],
        GROUPED,
    ),
    "years": (
        ["patient_id,age,2019,,2020,,diagnosis", ",,CRP,WBC,CRP,WBC,"],
        "patient_id,age,2019 CRP,2019 WBC,2020 CRP,2020 WBC,diagnosis",
    ),
    "three levels": (
        ["patient_id,age,Lab,,,,diagnosis", ",,Before,,After,,", ",,CRP,WBC,CRP,WBC,"],
        "patient_id,age,Lab Before CRP,Lab Before WBC,Lab After CRP,Lab After WBC,diagnosis",
    ),
}


@pytest.mark.parametrize("count", [1, 3, 30])
@pytest.mark.parametrize(("header", "names"), HEADERS.values(), ids=HEADERS)
def test_a_header_of_several_rows_gives_the_same_table_as_one_row(header, names, count):
    reading = read(*header, *patients(count))
    assert reading.table.to_dict("list") == read(names, *patients(count)).table.to_dict("list")
    assert reading.notes


def test_cbioportal_names_describe_columns_even_in_a_table_of_text():
    head = ["#Sample\tSubtype", "#A code\tBy PAM50", "#STRING\tSTRING", "#1\t1", "SAMPLE\tSUBTYPE"]
    reading = read(*head, "a\tbasal")
    assert reading.table.to_dict("list") == {"SAMPLE": ["a"], "SUBTYPE": ["basal"]}
    assert reading.labels == {"SAMPLE": "Sample", "SUBTYPE": "Subtype"}


def test_merged_header_cells_over_numbered_columns():
    book = openpyxl.Workbook()
    rows = [["code", "CRP", None, None, "state"], [None, 0, 24, 48]]
    for row in rows + [[f"P{n}", n, 2.5, 3.5, "MB"[n % 2]] for n in range(8)]:
        book.active.append(row)
    for cells in ("A1:A2", "B1:D1", "E1:E2"):
        book.active.merge_cells(cells)
    book.save(file := io.BytesIO())
    table = c.read_table(io.BytesIO(file.getvalue()))
    assert (list(table), len(table)) == (["code", "CRP 0", "CRP 24", "CRP 48", "state"], 8)


@pytest.mark.parametrize(
    "first", ["P,?,?,?,?,?,pending", ",50,,,,,M", "P,old,high,,,,", ",,n.d.,,,,M"]
)
def test_an_odd_first_patient_is_no_header(first):
    table = read(PLAIN, first, *patients(30)).table
    assert (",".join(table), len(table)) == (PLAIN, 31)


def test_patients_whose_one_number_is_pending_are_no_header():
    rows = ["pending,g,c,P0", "pending,d,h,P1", "pending,b,,P2", "3,b,c,P3", "4,a,a,P4"]
    assert read("size,site,ward,id", *rows).table["id"].tolist() == [f"P{n}" for n in range(5)]


@pytest.mark.parametrize("row", [1, 2])
def test_the_header_row_can_be_picked(row):
    header = HEADERS["TCGA"][0]
    table = read(*header, *patients(9), header_row=row).table
    assert (",".join(table), len(table)) == (header[row - 1], 9)


@pytest.mark.parametrize(
    "options",
    [{"header_row": 0}, {"header_row": "2"}, {"header_row": 50}, {"header": 2}, {"repeats": "all"}],
)
def test_an_impossible_option_is_refused(options):
    with pytest.raises(c.InputError):
        read(PLAIN, *patients(3), **options)


RAW = "record_id,redcap_repeat_instrument,redcap_repeat_instance"
REPEATS = [
    "b,,,61,,",
    "b,labs,10,,3.5,",
    "b,labs,2,,1.5,",
    "b,scan,1,,,7",
    "a,,,47,,",
    "c,labs,1,,9,",
]


@pytest.mark.parametrize("lead", [RAW, "Record ID,Repeat Instrument,Repeat Instance"])
@pytest.mark.parametrize(("rule", "crp"), [("first", 1.5), ("last", 3.5)])
def test_repeating_instruments_join_their_record(lead, rule, crp):
    reading = read(f"{lead},age,crp,size", *REPEATS, repeats=rule)
    assert reading.table.fillna(-1).to_numpy().tolist() == [
        ["b", 61, crp, 7],
        ["a", 47, -1, -1],
        ["c", -1, 9, -1],
    ]
    assert reading.notes == [
        f"REDCap: the {rule} instance of each repeating instrument was joined to its record "
        "(3 rows). Other instances are not used (1 row)."
    ]


def test_repeats_join_whatever_the_order_of_the_columns():
    lines = [f"{RAW},age,crp,size", *REPEATS]
    turned = read(*(",".join(line.split(",")[::-1]) for line in lines)).table
    assert turned.iloc[:, ::-1].equals(read(*lines).table)


def test_repeats_can_stay_apart():
    assert read(f"{RAW},age,crp,size", *REPEATS, repeats="apart").table.shape == (6, 6)


def test_events_and_repeating_events_keep_their_rows():
    header = "record_id,redcap_event_name,redcap_repeat_instrument,redcap_repeat_instance,kg,crp"
    rows = ["1,start,,,70,", "1,visit,,1,71,", "1,visit,,2,72,", "1,start,labs,1,,5"]
    assert read(header, *rows).table.fillna(-1).to_numpy().tolist() == [
        ["1", "start", 70, 5],
        ["1", "visit", 71, -1],
        ["1", "visit", 72, -1],
    ]
