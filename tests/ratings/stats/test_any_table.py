"""However little a table holds, each statistic has a value or a reason, and the report reads."""

import json
import re

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ratings.stats import analyse
from ratings.stats.report import formats
from ratings.stats.report.compose import compose
from ratings.stats.result import Analysis

CELL = st.tuples(
    st.integers(0, 5),
    st.integers(1, 2),
    st.sampled_from("xy"),
    st.sampled_from("abcJK"),
    st.integers(1, 2),
)
EVERYONE = [(c, arm, d, r, 1) for c in range(6) for arm in (1, 2) for d in "xy" for r in "abJ"]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=40)
@given(
    st.dictionaries(CELL, st.integers(0, 2), max_size=40),
    st.booleans(),
    st.sampled_from([None, 100]),
)
@example(dict.fromkeys(EVERYONE, 1), False, None)
@example({cell: cell[0] % 3 for cell in EVERYONE}, False, None)
@example({cell: 2 * ((cell[0] + (cell[3] == "a")) % 2) for cell in EVERYONE}, False, None)
def test_each_statistic_has_a_value_or_a_reason(scores, nominal, bootstrap):
    rows = [
        (f"{case}-{arm}", case, f"s{arm}", arm, criterion, rater, occasion, score, case + 1)
        for (case, arm, criterion, rater, occasion), score in scores.items()
    ]
    columns = [
        "item",
        "cluster",
        "system",
        "side",
        "criterion",
        "rater",
        "occasion",
        "score",
        "length",
    ]
    frame = pd.DataFrame(rows, columns=columns)
    frame["position"] = frame["length"]
    frame["rater_kind"] = frame["rater"].map(lambda name: "judge" if name.isupper() else "human")
    chosen = {"holdout": 0.3, "excluded": ["c"], "compare_on": ["x"], "random_cases": True}
    result = analyse(frame, (0, 2), nominal=nominal, bootstrap=bootstrap, **chosen)

    for found in [*result.values, *(v for part in result.subsets.values() for v in part.values)]:
        assert found.value is not None or found.reason, found
        assert found.low is None or found.low < found.high, found
        if found.value and re.match(
            "kappa|alpha|icc|gwet|fleiss|spearman$|kendall", found.statistic
        ):
            assert found.value <= 1, found
    assert Analysis.from_dict(json.loads(formats.as_json(result))) == result
    assert not re.search(r"\bnan\b|None(?! of)", formats.as_text(compose(result)))


def test_the_declared_scale_counts_though_a_level_is_unused():
    frame = pd.DataFrame({"item": range(6), "a": [0, 0, 1, 3, 3, 1], "b": [0, 1, 1, 3, 1, 3]})
    assert analyse(frame, (0, 3)).get("kappa_quadratic").value == pytest.approx(1 - 9 / 17)
    narrow, wide = (analyse(frame, s).get("gwet_ac2_quadratic").value for s in ("0-3", "0-4"))
    assert narrow < wide


def test_means_that_are_equal_on_paper_tie():
    judge = [0.1 + 0.2, 0.3, 1, 2]
    frame = pd.DataFrame({"item": range(4), "ann": [0, 0, 1, 2], "llm": judge})
    assert analyse(frame, (0, 3), judges=["llm"]).get("spearman", "*", "llm").value == 1
