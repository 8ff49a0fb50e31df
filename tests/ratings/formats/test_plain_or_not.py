"""Names that could mislead: the cells, and the names beside them, decide whether to ask."""

import json

import numpy as np
import pandas as pd
import pytest

from benchmark.core.errors import UserError
from tests.ratings.formats.test_ratings_doubts import asked, checked, counts
from tests.ratings.formats.test_ratings_misreads import several
from tests.ratings.formats.test_response_columns import (
    PAIRS,
    asked_about,
    pool_of,
    shown,
    two_systems,
)

ROWS = 48


def rated_by(*raters):
    rng = np.random.default_rng(1)
    truth = rng.integers(1, 6, ROWS)
    scores = {name: np.clip(truth + rng.integers(-1, 2, ROWS), 1, 5) for name in raters}
    return pd.DataFrame({"item": [f"i{n}" for n in range(ROWS)], **scores})


def long_table(*raters):
    return rated_by(*raters).melt("item", var_name="rater", value_name="score")


@pytest.mark.parametrize(
    "raters",
    [
        ("Ann Day", "Ben", "Cy"),
        ("Smith", "Jones", "Page"),
        ("ann.day", "ben.roe"),
        ("Dr Gold", "Dr Lee", "Dr Roe"),
        ("Ai Tanaka", "Ben", "Cy"),
        ("Ann", "Ann B", "Mary Ann"),
        ("JK", "SD", "MB"),
        ("L", "M", "N"),
        ("alpha", "beta", "gamma", "delta"),
        ("rater1", "rater2", "Maria"),
        ("human", "llm"),
        ("gpt-4o", "claude", "gemini"),
    ],
)
def test_raters_whose_names_are_words_too_are_read(raters):
    usual = checked(rated_by(*(f"r{n}" for n in range(len(raters))))).analyse().result.kappa.value
    for table in (rated_by(*raters), long_table(*raters)):
        assert checked(table).analyse().result.kappa.value == pytest.approx(usual)


@pytest.mark.parametrize(
    "name", ["gold", "llm", "Human Gold", "Ann Revised", "Post", "SD", "delta"]
)
def test_what_follows_the_raters_may_still_be_no_rater(name):
    assert asked(rated_by("Ann", "Ben", name)) == [name]


@pytest.mark.parametrize(
    "cells",
    [
        [1, 2] * 24,
        [1, 1, 2, 2, 3, 3] * 8,
        [1] * 20 + [2] * 19 + [3] * 9,
    ],
)
def test_a_count_is_asked_about_in_any_language(cells):
    assert asked(rated_by("ann", "ben").assign(Kierros=cells)) == ["Kierros"]


def test_a_table_that_is_sorted_by_a_raters_scores_is_read():
    assert counts(rated_by("ann", "ben", "cy").sort_values("cy")) == (ROWS, ROWS, 3, 1)


def test_a_rounded_mean_is_asked_about_in_any_language():
    table = rated_by("ann", "ben")
    assert asked(table.assign(Keskiarvo=(table.ann + table.ben + 1) // 2)) == ["Keskiarvo"]


def test_a_rater_who_writes_words_of_any_language_is_not_dropped():
    table = rated_by("ann", "ben", "cy")
    words = np.array(["huono", "heikko", "kohtalainen", "hyvä", "loistava"])
    assert asked(table.assign(cy=words[table.cy - 1])) == ["cy"]
    assert counts(table.assign(Aihe=np.resize(words, ROWS))) == (ROWS, ROWS, 3, 1)


def test_a_number_that_describes_the_item_or_the_rater_is_no_second_score():
    table = long_table("ann", "ben")
    described = table.assign(stars=[1, 2, 3] * 32, seniority=[1] * ROWS + [3] * ROWS)
    assert checked(described).rows.equals(checked(table).rows)
    assert asked(table.assign(wit=table.score[::-1].to_numpy())) == ["score", "wit"]


@pytest.mark.parametrize(
    "items", [("Ann", "Ben", "Max"), ("alpha", "gamma", "delta"), ("1", "final")]
)
def test_a_last_item_may_have_any_name_that_the_others_could(items):
    assert counts("item,ann,ben|" + "|".join(f"{each},1,2" for each in items))[1] == len(items)


def test_ids_that_one_rater_tells_apart_by_their_capitals_are_distinct():
    assert counts("item,ann,ben|a,1,2|A,3,3|b1,2,2|B1,4,4") == (4, 4, 2, 1)
    assert counts("case,model,ann|a,x,1|a,y,2|A,x,3|A,y,4") == (2, 4, 1, 1)
    assert len(pool_of("id,response\na,one\nA,two\n").pairs) == 2
    assert pool_of("case,model,response\na,x,1\na,y,2\nA,x,3\nA,y,4\n").reading.cases == 2


@pytest.mark.parametrize(
    "table",
    [
        "item,ann,ben|a,1,|A,,3",
        "item,ann,ben|Q1,1,2|q1,3,3",
        "item,ann|a b,1|a  b,2",
        "case,model,ann|a,x,1|A,y,2",
    ],
)
def test_other_ids_that_differ_so_little_are_refused(table):
    with pytest.raises(UserError, match="Spell it one way"):
        checked(table)


@pytest.mark.parametrize("slip", ["acuracy", "accuarcy", "accurasy"])
def test_a_misspelt_cell_is_no_further_question(slip):
    with pytest.raises(UserError, match=f"row 4: is the criterion '{slip}' a slip for 'accuracy'"):
        checked(f"item,rater,criterion,score|1,a,accuracy,1|2,a,accuracy,2|1,b,{slip},2")


@pytest.mark.parametrize("names", [("tone_en", "tone_es"), ("correct", "incorrect"), ("Q1", "Q2")])
def test_questions_with_like_names_are_read(names):
    assert counts("item,rater,criterion,score|1,a,{},1|2,a,{},2".format(*names))[3] == 2


def test_a_copy_under_another_name_is_no_further_rater():
    table = rated_by("ann", "ben")
    ann, ben = (
        table[["item", r]].to_csv(index=False, header=["item", "score"]) for r in ("ann", "ben")
    )
    assert several({"ann": ann, "ben": ben}).raters == 2
    with pytest.raises(UserError, match="'ann' and 'cy' have the very same 48 scores"):
        several({"ann": ann, "ben": ben, "cy": ann})


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("output,prediction", "{system}{case},B"),
        ("answer,Model answer", "{system}{case},The ideal one for {case}"),
    ],
)
def test_a_text_that_differs_between_the_systems_is_no_right_answer(header, cells):
    table = two_systems(f"prompt,model,{header}", "P{case},{system}," + cells)
    assert shown(pool_of(table)) == PAIRS


def test_a_label_beside_an_output_is_not_what_is_rated():
    assert shown(pool_of("input,output,prediction\nP1,It must be B,B\n")) == [
        (["P1"], ["It must be B"])
    ]
    table = two_systems("prompt,model,answer,reply", "P{case},{system},{system},Surely {system}")
    assert asked_about(table) == ["answer", "reply"]


LABELLED = "prompt,{},predicted_class\nP1,It must be B,B\n"


@pytest.mark.parametrize("header", ["response", "completion", "summary"])
def test_prose_beside_a_predicted_label_is_what_is_rated(header):
    assert shown(pool_of(LABELLED.format(header))) == [(["P1"], ["It must be B"])]


@pytest.mark.parametrize("header", ["answer", "text"])
def test_prose_that_a_dataset_may_have_given_is_asked_about_beside_a_predicted_label(header):
    assert asked_about(LABELLED.format(header)) == [header, "predicted_class"]


def test_short_answers_beside_prose_of_any_name_are_asked_about():
    table = "question,answer,{}\nP1,Paris,I think that it must be Paris\n"
    assert asked_about(table.format("Svar")) == ["answer", "Svar"]
    assert shown(pool_of(table.format("evidence"))) == [(["P1"], ["Paris"])]


def test_a_model_that_is_part_of_the_answer_is_shown():
    cars = [json.dumps({"make": "Ford", "model": each}) for each in ("Ka", "Puma", "Fiesta")]
    table = pd.DataFrame({"prompt": ["P1", "P2", "P3"], "response": cars, "provider": "acme"})
    assert [texts for _, texts in sorted(shown(pool_of(table.to_csv(index=False))))] == [
        [c] for c in cars
    ]


@pytest.mark.parametrize(
    "names",
    [
        ("张三", "李四", "平均"),
        ("Ann Lee", "Ben Roe", "Annotation Day"),
        ("Ann Lee", "Ben Roe", "Ann Lee Tuesday"),
    ],
)
def test_a_header_that_only_has_the_form_of_the_raters_names_is_asked_about(names):
    assert asked(rated_by(*names)) == [names[-1]]


def test_amounts_are_no_scores_unless_they_follow_the_raters():
    table = rated_by("ann", "ben", "cy")
    assert asked(table.assign(size=["3B", "1B"] * 24)) == ["size"]
    assert checked(table.assign(size=["7B", "70B"] * 24)).rows.equals(checked(table).rows)
    assert checked(table.assign(cy=table.cy.map("{} Punkte".format))).rows.score.equals(
        checked(table).rows.score
    )


@pytest.mark.parametrize(
    ("header", "cells"),
    [("display_order", [1, 2, 2]), ("self_confidence", [5, 3, 4]), ("is_valid", [1, 1, 0])],
)
def test_bookkeeping_beside_a_score_is_no_second_score(header, cells):
    table = long_table("ann", "ben")
    noted = table.assign(**{header: np.random.default_rng(2).choice(cells, len(table))})
    assert checked(noted).rows.equals(checked(table).rows)


def test_ranges_of_ages_are_no_raters_scores():
    assert counts(rated_by("ann", "ben").assign(age_group=["18-25", "26-40"] * 24))[2] == 2


@pytest.mark.parametrize(
    "table",
    [
        "item,case,ann|1,Sepsis,1|2,sepsis,2",
        "item,case,model,ann|1,Sepsis,x,1|2,sepsis,x,2",
        "item,rater,score|cat,a,1|dog,a,2|eel,a,3|Cat,b,1|Dog,b,2|Eel,b,3|cat,b,1",
    ],
)
def test_capitals_do_not_count_for_a_further_response_or_one_stray_row(table):
    with pytest.raises(UserError, match="Spell it one way"):
        checked(table)


def test_further_tries_at_one_prompt_are_one_case_whatever_its_capitals():
    table = "id,case,prompt,model,response\n1,Sepsis,P,x,a\n2,sepsis,P,x,b\n"
    assert pool_of(table).reading.cases == 1


def test_right_answers_that_differ_within_one_system_are_asked_about():
    table = "question,answer,Model answer\nP1,In Paris,Lyon\nP1,At Paris,Lyon\nP2,In Rome,Pisa\n"
    assert asked_about(table) == ["answer", "Model answer"]


@pytest.mark.parametrize("header", ["generated_at", "response_status", "judge_response"])
def test_what_is_said_about_an_answer_is_not_what_is_rated(header):
    assert shown(pool_of(f"question,answer,{header}\nP1,Paris,ok\n")) == [(["P1"], ["Paris"])]


def test_a_refusal_says_when_only_spaces_tell_two_names_apart():
    with pytest.raises(UserError, match="in row 2, but for its spaces"):
        checked("item,rater,score|1,ann lee,1|2,ann  lee,2")


@pytest.mark.parametrize("header", ["clicks", "num_edits", "n_retries", "Pause count", "revision"])
def test_a_tally_beside_the_score_is_not_used(header):
    table = long_table("ann", "ben")
    tallied = table.assign(**{header: table.score[::-1].to_numpy()})
    assert checked(tallied).rows.equals(checked(table).rows)


def test_made_up_scores_that_go_round_the_scale_are_read():
    rows = np.arange(ROWS)
    cycling = {"ann": 1 + rows % 5, "ben": 1 + (2 * rows) % 5, "cy": 1 + (3 * rows + 1) % 4}
    assert counts(rated_by().assign(**cycling)) == (ROWS, ROWS, 3, 1)
