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
