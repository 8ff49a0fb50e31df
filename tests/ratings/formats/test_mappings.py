"""What the reader asks about a table of ratings, and the mapping that answers it."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from benchmark.core.errors import UserError
from benchmark.core.tables.files import NamedSource
from benchmark.core.tables.reading import UNDECIDED, UnclearTable
from ratings.stats import analyse, read_ratings
from ratings.stats.report.compose import compose
from tests.support.uploading import check_file, check_tables, table_rows

TRUTH = np.tile([1, 4, 2, 5, 3, 5, 1, 3], 3)
TWO = pd.DataFrame(
    {
        "item": [f"i{n}" for n in range(24)],
        "ann": TRUTH,
        "ben": np.clip(TRUTH + np.tile([0, 1, -1], 8), 1, 5),
    }
)
UNRELATED = np.tile([3, 3, 1, 1, 2, 2], 4)


def files(tables):
    """From a frame, from text with | for its line ends, or from several of those by name."""
    named = tables if isinstance(tables, dict) else {"r": tables}
    return [
        NamedSource(
            (own.replace("|", "\n") if isinstance(own, str) else own.to_csv(index=False)).encode(),
            f"{name}.csv",
        )
        for name, own in named.items()
    ]


def checked(tables, scale="1-5", **options):
    return check_tables(
        tables if isinstance(tables, list) else files(tables), scale=scale, **options
    )


def counts(tables, **options):
    reading = checked(tables, **options).reading
    return reading.cases, reading.responses, reading.raters, reading.questions


def question(tables, **options):
    with pytest.raises(UnclearTable) as asked:
        checked(tables, **options)
    return asked.value


def workbook(hidden=(), **sheets):
    with pd.ExcelWriter(file := io.BytesIO(), engine="openpyxl") as book:
        for title, frame in sheets.items():
            frame.to_excel(book, sheet_name=title, index=False)
            book.sheets[title].sheet_state = "hidden" if title in hidden else "visible"
    return [NamedSource(file.getvalue(), "r.xlsx")]


def one_raters(name):
    return TWO[["item", name]].rename(columns={name: "accuracy"})


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("item,Ann Lee,Ann Roe,Ben N.|1,2,3,4", (1, 1, 3, 1)),
        ("item,expert_1,expert_2,crowd_1,crowd_2|1,2,3,4,1", (1, 1, 4, 1)),
        ("item,ann_accuracy,ben_accuracy|1,2,3", (1, 1, 2, 1)),
        ("item,R1Q1,R1Q2,R2Q1,R2Q2|1,1,2,3,4", (1, 1, 2, 2)),
        ("item,ann,ben,seconds,comment|1,2,3,41,2 errors|2,3,3,90,", (2, 2, 2, 1)),
        ("item,size,ann,ben|1,1B,2,3|2,3B,3,3", (2, 2, 2, 1)),
        ("id,turn,ann,ben|1,1,2,3|1,2,4,4", (1, 2, 2, 1)),
        ("rater,u1,u2|A,1,2|B,1,3", (2, 2, 2, 1)),
        ("item,rater,C++,C#|1,a,2,3|1,b,2,4", (1, 1, 2, 2)),
        ("item,a,b|Total recall,2,3", (1, 1, 2, 1)),
        ("item,rater,score|aB,a,1|Ab,a,2|aB,b,1|Ab,b,2", (2, 2, 2, 1)),
        ("Timestamp,Name,Response 1,Response 2|t,ann,1,2|t,ben,1,3|t,,3,3", (2, 2, 3, 1)),
    ],
)
def test_what_is_plain_is_read(table, expected):
    assert counts(table) == expected


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Sitzung", UNRELATED),
        ("Mittel", (TWO["ann"] + TWO["ben"] + 1) // 2),
        ("Study round", TRUTH),
        ("ann (retest)", TRUTH),
        ("gpt-4o", TRUTH),
        ("accuracy", TRUTH),
    ],
)
def test_a_doubtful_rater_is_asked_about(header, cells):
    table = TWO.assign(**{header: cells})
    asked = question(table)
    assert [each.header for each in asked.reading.columns if each.role == UNDECIDED] == [header]
    assert counts(table, roles={header: "unused"}) == (24, 24, 2, 1)
    assert counts(table, roles={header: "rater_scores"}) == (24, 24, 3, 1)


WORDS = np.array(["", "mies", "schwach", "mittel", "gut", "prima"])
DESCRIBED = TWO.melt("item", var_name="rater", value_name="accuracy").assign(
    Schwere=np.tile(TRUTH, 2)
)
TEXTS = pd.DataFrame(
    {
        "id": [1, 2, 3, 4] * 2,
        "rater": [*"aaaabbbb"],
        "score": [1, 2, 3, 4] * 2,
        "text": [f"The reply {n}" for n in "12341243"],
    }
)
ANSWERED = {
    "a code for a gap": ("item,a,b|1,2,-99|2,3,3", "values", {"missing": [-99]}, (2, 2, 2, 1)),
    "a date": ("item,a,b|1,4-May,3|2,3,3", "values", {"values": {"4-May": 4}}, (2, 2, 2, 1)),
    "words": (
        TWO.assign(cy=WORDS[TRUTH]),
        "roles",
        {"values": {word: n for n, word in enumerate(WORDS) if n}},
        (24, 24, 3, 1),
    ),
    "another scale": (
        "item,a,b,c|1,2,3,7|2,3,3,9",
        "roles",
        {"roles": {"c": "unused"}},
        (2, 2, 2, 1),
    ),
    "a second score": (
        "item,rater,wit,Value|1,a,2,3|1,b,2,4",
        "roles",
        {"roles": {"wit": "question_scores"}},
        (1, 1, 2, 2),
    ),
    "a column that describes the item": (
        DESCRIBED,
        "roles",
        {"roles": {"Schwere": "unused"}},
        (24, 24, 2, 1),
    ),
    "twins that are one": (
        "item,rater,score|1,ann,2|2,Ann,2|1,b,1",
        "values",
        {"values": {"Ann": "ann"}},
        (2, 2, 2, 1),
    ),
    "twins that are two": (
        "item,ann,Ann|1,2,3",
        "values",
        {"values": {"Ann": "Ann"}},
        (1, 1, 2, 1),
    ),
    "a slip": (
        {"ann": "item,accuracy|1,2", "ben": "item,acuracy,clarity|1,2,3"},
        "values",
        {"values": {"acuracy": "accuracy"}},
        (1, 1, 2, 2),
    ),
    "a footer": (
        "item,a,b|1,1,3|2,3,3|Grand Total,2,3",
        "where",
        {"where": ["item!=Grand Total"]},
        (2, 2, 2, 1),
    ),
    "a changed mind": (
        "item,rater,score|1,a,2|1,a,3|1,b,3",
        "repeats",
        {"repeats": "last"},
        (1, 1, 2, 1),
    ),
    "systems in the headers": (
        "item,rater,wit_old,wit_new,tone_old,tone_new|1,a,1,2,3,4",
        "pattern",
        {"pattern": "{question}_{system}"},
        (1, 2, 1, 2),
    ),
    "two unknown names": (
        "item,ann.wit,ann.zest,ben.wit,ben.zest|1,1,2,3,4",
        "pattern",
        {"pattern": "{rater}.{question}"},
        (1, 1, 2, 2),
    ),
    "two rows of header": (
        ",ann,,ben,|item,wit,tone,wit,tone|1,1,2,3,4",
        "header_rows",
        {"header_rows": 2},
        (1, 1, 2, 2),
    ),
    "no item": ("ann,ben|1,2|1,3|2,1", "roles", {"roles": {"@row": "item"}}, (3, 3, 2, 1)),
    "an id for each row": (
        "id,chat,rater,wit|1,p,a,2|2,p,b,3",
        "roles",
        {"roles": {"chat": "item"}},
        (1, 1, 2, 1),
    ),
    "one id for two texts": (TEXTS, "roles", {"roles": {"text": "item"}}, (4, 4, 2, 1)),
    "cases that nothing names": (
        "item,model,prompt,ann|1,x,Hi,1|2,y,,2|3,x,Bye,3|4,y,,4",
        "roles",
        {"roles": {"3": "cluster"}},
        (2, 4, 1, 1),
    ),
    "two sittings": (
        "Timestamp,Kürzel,Response 1,Response 2|t,k,1,|t,k,,2|t,m,1,|t,m,,3",
        "roles",
        {"roles": {"Kürzel": "rater"}},
        (2, 2, 2, 1),
    ),
    "a file for each question": (
        {"accuracy": "item,a,b|1,2,3", "clarity": "item,a,b|1,4,4"},
        "roles",
        {"roles": {"@file": "criterion"}},
        (1, 1, 2, 2),
    ),
    "a copy of a file": (
        {"ann": one_raters("ann"), "cy": one_raters("ann"), "ben": one_raters("ben")},
        "roles",
        {"where": ["@file!=cy"]},
        (24, 24, 2, 1),
    ),
    "named objects": (
        json.dumps({"ann": {"q1": 3, "q2": 4}, "ben": {"q1": 3, "q2": 5}}, indent=1),
        "roles",
        {"roles": {"@key": "rater"}},
        (2, 2, 2, 1),
    ),
}


@pytest.mark.parametrize("case", ANSWERED)
def test_a_refusal_names_the_part_of_the_mapping_that_answers_it(case):
    table, field, mapping, expected = ANSWERED[case]
    asked = question(table)
    assert (asked.field, bool(asked.reading.grids)) == (field, True)
    assert counts(table, **mapping) == expected
    saved = json.loads(checked(table, **mapping).reading.saved_mapping.as_text())
    assert counts(table, mapping=saved) == expected


@pytest.mark.parametrize(("which", "score"), [("first", 2), ("last", 3)])
def test_which_repeated_answer_counts(which, score):
    found = checked("item,rater,score|1,a,2|1,a,4|1,a,2|1,a,3", repeats=which)
    assert found.rows["score"].tolist() == [score]
    assert "2 repeated answers" in found.reading.left_out[0]


def test_a_thousand_is_never_one():
    assert checked('item,a,b|1,"1,000",1000', "0-5000").rows["score"].tolist() == [1000, 1000]
    assert checked('item,rater,rater_kind,score|1,j,judge,"3,667"').rows["score"].tolist() == [
        3.667
    ]
    for cells in ("1.000,1000", '"2,000","250,000"'):
        assert question(f"item,a,b|1,{cells}", scale="0-5000").field == "values"


def test_every_sheet_is_read_or_named():
    ben = one_raters("ben").assign(Comments="fine")[["Comments", "accuracy", "item"]]
    about = pd.DataFrame({"Read me": ["Score each item."]})
    book = workbook(["old"], about=about, ann=one_raters("ann"), ben=ben, old=one_raters("ann"))
    found = checked(book)
    assert found.analyse().result.kappa == analyse(TWO, "1-5").kappa
    facts = compose(found.analyse().result).facts
    assert all(name in facts for name in ("ann and ben", "'old'", "'about'", "'Comments'"))
    assert checked(book, sheets=["ben", "old"]).rows["rater"].unique().tolist() == ["ben", "old"]
    assert question(workbook(ann=one_raters("ann"), ben=one_raters("ben").assign(accuracy="Good")))


QUALTRICS = (
    "Status,Finished,ResponseId,Response 1|Type,Done,Response ID,How?|0,1,R_1,2|1,1,R_2,5|0,0,R_3,1"
)
MTURK = "HITId,AssignmentId,WorkerId,AssignmentStatus,Input.n,Answer.wit"
MTURK += "|H,1,a,Approved,2,2|H,2,b,Rejected,2,5"


def test_what_a_tool_marks_as_no_rating_is_left_out_and_counted():
    assert [len(checked(table).rows) for table in (QUALTRICS, MTURK)] == [1, 1]
    assert "1 row of r.csv, as unfinished" in checked(QUALTRICS).reading.left_out
    assert len(checked(QUALTRICS, where={"Finished": [0, 1]}).rows) == 2
    assert checked(MTURK).rows["criterion"].tolist() == ["wit"]


def test_a_notebook_takes_the_same_mapping(tmp_path):
    [(book, _)] = workbook(ann=one_raters("ann").replace(5, -99), ben=one_raters("ben"))
    (saved := tmp_path / "m.yaml").write_text("missing: [-99]\nroles: {gone: unused}")
    expected = analyse(TWO.assign(ann=TWO["ann"].replace(5, None)), "1-5").kappa
    assert analyse(read_ratings(book, mapping=saved), "1-5").kappa == expected
    assert analyse(read_ratings(book), "1-5", mapping={"missing": -99}).kappa == expected
    assert list(read_ratings(book, sheet="ben")) == ["item", "accuracy"]


@pytest.mark.parametrize(
    ("mapping", "field"),
    [
        ({"roles": {"nobody": "item"}}, "roles"),
        ({"roles": {"ann": "boss"}}, "roles"),
        ({"roles": {"ann": "item", "ben": "item"}}, "roles"),
        ({"where": ["nobody=1"]}, "where"),
        ({"where": ["item=none"]}, "where"),
        ({"where": ["item"]}, "where"),
        ({"sheet": "x"}, "sheets"),
        ({"pattern": "{who}"}, "pattern"),
        ({"pattern": "{rater}_{question}"}, "pattern"),
        ({"header_rows": "two"}, "header_rows"),
        ({"encoding": "rot13"}, "encoding"),
    ],
)
def test_a_mapping_that_does_not_fit_is_refused(mapping, field):
    with pytest.raises(UserError) as refusal:
        checked(TWO, **mapping)
    assert refusal.value.field == field


def test_a_place_cannot_hold_scores():
    asked = question(TWO, roles={"@row": "item_scores"})
    assert [each.header for each in asked.reading.columns if each.role == UNDECIDED] == ["@row"]


def test_too_many_raters_of_one_item_are_refused():
    table = pd.DataFrame({"item": 1, "rater": range(2001), "score": 2})
    with pytest.raises(UserError, match="limit is 2,000"):
        checked(table)


KAPPAS = {
    "tables/sheet_with_notes.xlsx": (0.81, {}),
    "tables/sheet_in_another_order.xlsx": (0.81, {}),
    "tables/two_header_rows.xlsx": (0.81, {"header_rows": 2}),
    "tables/repeated_titles.csv": (0.81, {}),
    "tables/hidden_sheet.xlsx": (0.4519, {}),
    "tables/texts_sheet_first.xlsx": (0.7333, {"roles": {"@row": "item"}}),
    "tables/unrelated_column.csv": (0.83, {"roles": {"Sitzung": "unused"}}),
    "tables/thousands.csv": (1, {"scale": "0-5000"}),
    "tables/ls_first.json tables/ls_second.json": (0.5618, {"roles": {"text": "item"}}),
    "tables/mturk_rejected.csv": (0.7179, {}),
    "tables/qualtrics_sittings.csv": (0.6847, {}),
    "tables/row_id.csv": (0.5041, {"roles": {"session_id": "item"}}),
    "tables/missing_code.csv": (0.5438, {"missing": [-99]}),
    "rater_and_question.csv": (1, {}),
    "turn_column.csv": (1, {}),
    "mean_column.csv": (0.4286, {"roles": {"mean": "unused"}}),
    "named_levels.csv": (0.8, {"scale": "1-4"}),
    "half_points.csv": (0.9568, {"scale": "1-5/0.5"}),
}


def reference(shared, names):
    return [NamedSource(shared / "inputs" / name, name) for name in names.split()]


@pytest.mark.parametrize("names", KAPPAS)
def test_the_reference_tables(shared, names):
    kappa, options = KAPPAS[names]
    if options.keys() - {"scale"}:
        question(reference(shared, names))
    found = checked(reference(shared, names), **options).analyse().result.kappa_within
    assert found.value == pytest.approx(kappa, abs=0.005)


def test_the_other_reference_tables(shared):
    def result(name, scale="1-5", **options):
        return checked(reference(shared, name), scale, **options).analyse().result

    assert result("google_forms.csv").kappa.value == pytest.approx(0.9048, abs=1e-4)
    assert result("qualtrics.csv").kappa.value == pytest.approx(0.9231, abs=1e-4)
    assert result("true_false.csv", "0-1").kappa.value == pytest.approx(0.5)
    assert result("raters_as_rows.csv").alpha.value == pytest.approx(0.8154, abs=1e-4)
    assert len(result("tables/qualtrics_tags.csv").criteria) == 3
    votes = result("tables/numbered_winner.csv", None, values={1: "a", 2: "b", 1.5: "tie"})
    assert votes.get("win_rate", system="tuned").value == pytest.approx(0.725)
    with pytest.raises(UserError):
        result("tables/one_wide_row.xlsx")


def figures(text, name="r.csv", scale="1-5", **keys):
    return check_file(text.encode(), name=name, scale=scale, **keys).analyse().result


def test_rows_as_items_match_under_other_titles():
    body = "good\n" + "".join(f"{1 + n % 5}\n" for n in range(10))
    files = [NamedSource(body.encode(), "ann.csv"), NamedSource(f"\n\n{body}".encode(), "ben.csv")]
    roles = {"@row": "item", "@file": "rater", "good": "score"}
    result = check_tables(files, scale="1-5", roles=roles).analyse().result
    assert (result.summary.items, result.kappa.value) == (10, 1)


def test_tables_that_were_read_with_other_mappings_are_not_mixed():
    data = b"item,score\na,1\nb,5\n"
    frames = {"ann": read_ratings(data, values={"1": "5", "5": "1"}), "ben": read_ratings(data)}
    with pytest.raises(UserError) as raised:
        analyse(frames, "1-5")
    assert raised.value.field == "mapping"


def test_a_case_and_a_system_name_a_response_whoever_rated_it():
    rows = "".join(f"c{n},{system},{system}-rater,{1 + n}\n" for n in range(4) for system in "xy")
    summary = figures(f"cluster,system,rater,score\n{rows}").summary
    assert (summary.items, summary.clusters) == (8, 4)


def test_a_column_of_votes_for_each_rater():
    rows = "".join(f"{n},new,old,{'ab'[n % 4 == 0]},{'ab'[n % 4 == 0]}\n" for n in range(8))
    roles = {"#4-5": "rater_votes"}
    result = figures(f"question_id,model_a,model_b,ann,ben\n{rows}", scale=None, roles=roles)
    assert (result.systems["new"].win_rate.value, result.summary.humans) == (0.75, ["ann", "ben"])


@pytest.mark.parametrize(
    ("text", "keys", "field"),
    [
        ("item,ann,ben,cy\na,1,1,1\nb,2,2,skip\nc,3,3,unsure\n", {}, "roles"),
        ("i0,3,2\ni1,5,5\ni2,1,1\n", {}, "header_rows"),
        ("item,ann,ben,status\na,1,1,Rejected\nb,2,2,ok\n", {"where": "status!=Rejectd"}, "where"),
    ],
)
def test_a_question_names_the_key_that_answers_it(text, keys, field):
    with pytest.raises(UserError) as raised:
        figures(text, **keys)
    assert raised.value.field == field


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ('prompt\tresponse\nA\t"To be"\nB\t"I came" he said\n', '"I came" he said'),
        ("prompt;response\n" + "Well, why?;It is so, I think.\n" * 4, "It is so, I think."),
    ],
)
def test_commas_and_quotes_in_the_cells(text, last):
    assert table_rows(text.encode())[-1]["response"] == last


def test_a_saved_mapping_does_not_vouch_for_further_sheets():
    files = [NamedSource(b"item,good\na,1\nb,2\n", name) for name in ("ann.csv", "ben.csv")]
    reading = check_tables(files, scale="1-5", roles={"good": "question_scores"}).reading
    assert "@file" not in reading.saved_mapping.roles
