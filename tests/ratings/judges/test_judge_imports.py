"""Importing the scores of a judge that was run elsewhere."""

import csv
import io

import pandas as pd
import pytest
from django.core.management import call_command

from benchmark.core.csv_export import csv_text
from benchmark.core.errors import UserError
from benchmark.core.tables.files import NamedSource
from benchmark.core.tables.mapping import parse_mapping
from benchmark.core.tables.reading import UnclearTable
from ratings.formats.scores.for_studies import read_study_scores
from ratings.judges import importing, listing
from ratings.reports import exports
from ratings.studies import making
from tests.ratings.formats.shapes import SHAPES
from tests.support.study_fixtures import JUDGE
from tests.support.uploading import check_file

A, B = "q01:example-brief", "q01:example-wordy"
HEAD = "item,criterion,score\n"


def load(study, text, name="mine", **options):
    return importing.import_scores(
        files=[NamedSource(text.encode(), "s.csv")], study=study, name=name, **options
    )


def stored(study):
    return {(row.judge, row.response.key): row.scores for row in listing.scores_of(study)}


@pytest.mark.parametrize(
    "table",
    [
        f"{HEAD}{A},accuracy,2.5\n{A},clarity,4\n{B},accuracy,1\n{B},clarity,NA\n{A},clarity,4.0\n",
        f"Scores\n\nItem;Accuracy;Clarity;cost\n{A};2,5;4;7\n{B};1;;7\n",
        "case,model,accuracy,clarity\nq01,example-brief,2.5,4\nq01,example-wordy,1,\n",
    ],
)
def test_long_and_wide_tables_give_the_same_scores(own_study, table):
    imported = load(own_study, table)
    assert stored(own_study) == {
        ("mine", A): {"accuracy": 2.5, "clarity": 4},
        ("mine", B): {"accuracy": 1},
    }
    assert (imported.added, imported.empty) == (3, 1)
    assert sum(listing.statuses(own_study)[0].scored) == 1


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (f"{B},accuracy,5", "row 3: the score '5' .*on 'accuracy' is not on the scale 1-4"),
        (f"{B},accuracy,good", "row 3: the score 'good'"),
        (f"{A},accuracy,3", "row 3: .* another score on 'accuracy' than in row 2"),
        (f"{B},wit,3", "row 3: the question 'wit' .*accuracy and clarity"),
        ("q99,accuracy,3", "row 3: the study has no item 'q99'"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(own_study, row, message):
    with pytest.raises(UserError, match=message):
        load(own_study, f"{HEAD}{A},accuracy,2\n{row}\n")
    assert stored(own_study) == {}


def test_stored_scores_are_added_to_and_never_overwritten(own_study):
    load(own_study, f"{HEAD}{A},accuracy,2\n")
    with pytest.raises(UserError, match=r"row 3: 'mine' has the score 2 on 'accuracy'"):
        load(own_study, f"{HEAD}{B},accuracy,1\n{A},accuracy,3\n")
    version = exports.data_version(own_study)
    load(own_study, f"{HEAD}{A},clarity,1\nq99,clarity,1\n", skip_unknown=True)
    assert stored(own_study) == {("mine", A): {"accuracy": 2, "clarity": 1}}
    assert exports.data_version(own_study) != version


def test_the_judge_needs_a_name_that_is_no_raters(own_study):
    with pytest.raises(UserError, match="give the judge a name"):
        load(own_study, f"{HEAD}{A},accuracy,2\n", name="")
    with pytest.raises(UserError, match="row 3: 'R01' looks like a rater's pseudonym"):
        load(own_study, f"item,rater,accuracy\n{A},j,2\n{A},R01,2\n", name="")


def test_more_judges_than_a_report_takes_are_refused(own_study):
    rows = "".join(f"{A},j{number},2\n" for number in range(51))
    with pytest.raises(UserError, match="50 judges at most"):
        load(own_study, f"item,judge,accuracy\n{rows}", name="")


def test_an_export_imports_again(study, rate_all):
    rate_all(study)
    export = csv_text(exports.COLUMNS, exports.rating_rows(study))
    before = stored(study)
    again = load(study, export, name="")
    assert (again.added, again.unchanged, again.raters_rows) == (0, 80, 120)
    assert stored(study) == before

    listing.remove_judge(study=study, name=JUDGE, by=None)
    load(study, export, name="")
    assert sorted(csv_text(exports.COLUMNS, exports.rating_rows(study)).splitlines()) == sorted(
        export.splitlines()
    )
    assert load(making.copy_study(study=study, slug="copy", owner=None), export, "").added == 0


def test_a_sheet_of_labels_is_filled_in_and_imported(nominal_study, tmp_path):
    call_command("judge", "sheet", "summaries", stdout=(sheet := io.StringIO()))
    rows = list(csv.DictReader(io.StringIO(sheet.getvalue())))
    for row in rows:
        row["support"] = "Not stated" if "roof" in row["shown_response"] else "supported"
    (tmp_path / "s.csv").write_text(csv_text(list(rows[0]), rows), encoding="utf-8")
    call_command("judge", "import", "summaries", tmp_path / "s.csv", "--name", "j")
    labels = [scores["support"] for scores in stored(nominal_study).values()]
    assert (labels.count("supported"), labels.count("not stated")) == (11, 1)
    with pytest.raises(UserError, match="not on the scale supported, contradicted, not stated"):
        load(nominal_study, "item,score\nchoir-1,1\n")


def read(study, text, **mapping):
    return study_scores(study, [NamedSource(text.encode(), "s.csv")], by_judges=True, **mapping)


def study_scores(study, files, *, by_judges, **mapping):
    targets = importing.targets_of(study, with_criteria=by_judges)
    return read_study_scores(
        files, parse_mapping(mapping), targets, by_judges=by_judges, skip_unknown=False
    )


def scores_of(table):
    return {each.key: each.score for each in table.scores}


def test_scores_that_the_scale_cannot_read_are_not_passed_over(own_study):
    with pytest.raises(UnclearTable, match="'clarty'"):
        read(own_study, f"item,accuracy,clarty\n{A},2,4/5\n")
    with pytest.raises(UserError, match=r"'4-May' .*on 'clarity' is a date"):
        read(own_study, f"item,accuracy,clarity\n{A},2,4-May\n")


@pytest.mark.parametrize("header", ["clarty", "Value", "Unnamed: 2"])
def test_a_column_that_is_no_question_can_be_given_one(own_study, header):
    text = f"item,accuracy,{header}\n{A.upper()},2,3\n"
    with pytest.raises(UnclearTable, match="seems to hold scores") as caught:
        read(own_study, text)
    assert [each.role for each in caught.value.reading.columns] == ["item", "question:accuracy", ""]
    table = read(own_study, text, roles={header: "question:clarity"})
    assert scores_of(table) == {"accuracy": 2, "clarity": 3}
    assert table.reading.counts == ["1 case", "1 response", "1 rater", "2 questions"]
    assert scores_of(read(own_study, text, roles={header: "unused"})) == {"accuracy": 2}


@pytest.mark.parametrize("shape", [shape for shape in SHAPES if shape != "Qualtrics"])
def test_imports_take_the_shapes_that_an_analysis_takes(own_study, shape):
    cells = [[A, B], ["ann", "ben"], ["accuracy", "clarity"]]
    long = pd.MultiIndex.from_product(cells, names=["item", "rater", "criterion"]).to_frame(False)
    long["score"] = [1, 2, 3, 4, 4, 3, 1, 2]
    table = study_scores(own_study, SHAPES[shape](long), by_judges=False)
    found = [(each.target.key, each.rater, each.key, each.score) for each in table.scores]
    assert sorted(found) == list(long.itertuples(index=False, name=None))


def test_a_judge_and_a_question_in_each_header(own_study):
    text = f"item,gpt4_accuracy,gpt4_clarity,llama3_accuracy\n{A},1,2,3\n"
    scores = {(each.rater, each.key): each.score for each in read(own_study, text).scores}
    assert scores == {("gpt4", "accuracy"): 1, ("gpt4", "clarity"): 2, ("llama3", "accuracy"): 3}


def test_an_import_and_an_analysis_take_the_same_file(own_study):
    table = f"item,rater,accuracy\n{A},ann,not_applicable\n{B},ann,2\n{B},ben,3\n"
    assert (
        len(study_scores(own_study, [NamedSource(table.encode(), "s.csv")], by_judges=False).scores)
        == 2
    )
    assert check_file(table.encode(), name="s.csv", scale="1-4").rows["score"].count() == 2


def test_a_table_of_only_peoples_scores_is_refused(own_study):
    with pytest.raises(UserError, match="no judge's scores"):
        load(own_study, f"item,rater,rater_kind,accuracy\n{A},ann,human,3\n")


def test_a_fault_names_its_own_file(own_study):
    tables = {"a.csv": f"item,accuracy\n{A},2\n", "b.csv": f"item,accuracy\n{A},2\nq99,1\n"}
    with pytest.raises(UserError, match=r"^b\.csv, row 3"):
        importing.import_scores(
            study=own_study,
            files=[NamedSource(text.encode(), name) for name, text in tables.items()],
        )
