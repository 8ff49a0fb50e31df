import io
import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmark.core.csv_export import csv_text, escape, unescape
from benchmark.core.errors import UserError
from benchmark.core.tables import parse_number, read_table, reader
from benchmark.core.text import decode

CLEAN = "item,rater_kind,score\ncafé,human,1\nb,judge,2\n"
RECORDS = [
    {"item": "café", "rater_kind": "human", "score": "1"},
    {"item": "b", "rater_kind": "judge", "score": "2"},
]


def read(data):
    table = read_table(
        data, name="f", columns={"rater_kind": [], "score": ["rating"]}, required=["item", "score"]
    )
    return [row.cells for row in table]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


SHEET = [["Pilot"], [], ["Item", "Rater kind", "Score"], ["café", "human", 1.0], ["b", "judge", 2]]
UNTIDY = {
    "semicolons": CLEAN.replace(",", ";").encode(),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-le"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "separate accents": CLEAN.replace("é", "e\u0301").encode(),
    "spellings": CLEAN.replace("item,rater_kind,score", "ITEM , Rater kind,Rating").encode(),
    "title and gaps": ("Pilot, day 1\n\n" + CLEAN.replace("\nb", "\n,,\n \nb")).encode(),
    "sep line": ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
    "code fence": f"```csv\n{CLEAN}```\n".encode(),
    "JSON Lines": "\n\n".join(map(json.dumps, RECORDS)).encode(),
    "JSON list": json.dumps(RECORDS, indent=1).encode(),
    "xlsx": workbook(notes=[["Read me"]], data=SHEET),
}


@pytest.mark.parametrize("form", UNTIDY)
def test_an_untidy_file_reads_as_the_clean_one(form):
    assert read(UNTIDY[form]) == RECORDS


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    rows = list(
        read_table(b'Title\n\nitem,score\n"a\nb",1\n\nc,2\n', name="f.csv", required=["item"])
    )
    assert [row.number for row in rows] == [4, 6]
    assert str(rows[1].error("too high.")) == "f.csv, row 6: too high."


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "is empty"),
        (b"item,score\n", "no rows"),
        (b"item,mark\na,1\n", "no 'score' column.*'mark'"),
        (b"item,score,Score\na,1,2\n", "two columns"),
        (b"item,score\na,1\nb,2,5\n", "row 3: there are 3 cells"),
        (b'item,score\na,1\n"b,2\nc,3\n', "row 3: a quotation mark"),
        (b'{"item": "a", "score": 1}\n{"item": \n', "line 2: this is not valid JSON"),
        (b'{"item": "a", "score": 1}\n3\n', "row 2: expected an object"),
        (b"PK\x03\x04 broken", "not a readable xlsx"),
        (b"\xd0\xcf\x11\xe0 old", "old or locked Excel"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "known encoding"),
        pytest.param(workbook(one=SHEET, two=SHEET), "'one' and 'two'", id="twin sheets"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(data, words):
    with pytest.raises(UserError, match=words):
        read(data)


def test_a_missing_file_is_a_users_mistake(tmp_path):
    with pytest.raises(UserError, match=r"Cannot read absent\.csv"):
        read_table(tmp_path / "absent.csv")


def test_limits_are_checked_before_a_row_is_read(monkeypatch):
    monkeypatch.setattr(reader, "MAX_ROWS", 1)
    with pytest.raises(UserError, match="limit of 1 rows"):
        read_table(CLEAN.encode())
    assert len(read(b'item,score\n"a\nb\nc",1\n')) == 1
    monkeypatch.setattr(reader, "MAX_BYTES", 10)
    with pytest.raises(UserError, match="larger than"):
        read_table(CLEAN.encode())


@pytest.mark.parametrize(
    ("text", "number"),
    [("2,5", 2.5), ("3.0", 3), ("\u22121", -1), ("1E+00", 1), ("inf", None), ("about 2", None)],
)
def test_numbers(text, number):
    assert parse_number(text) == number


def test_a_legacy_code_page_of_another_script_is_detected():
    text = "title: Оценка ответов врачами и языковой моделью\nslug: pilot\n"
    assert decode(text.encode("cp1251")) == text


def test_an_export_is_safe_in_a_spreadsheet_and_reads_back_unchanged():
    names = ["=1+1", "@a", "-b", "'=c", "'quoted'", "two\rlines", 'a,"b"']
    text = csv_text(["item", "score"], [[name, -1.0] for name in names])
    assert text.startswith("item,score\n'=1+1,-1\n'@a,-1\n'-b,-1\n")
    assert read(text.encode()) == [{"item": name, "score": "-1"} for name in names]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("'=+-@ \t\r1a", max_size=5))
def test_escaping_is_undone_exactly(text):
    assert unescape(escape(text)) == text
