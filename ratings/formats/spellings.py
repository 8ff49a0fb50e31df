"""The words by which users' tables are known: each column's headers, and what names say."""

import re

from benchmark.core.names import family_of
from benchmark.core.tables.header import column_key

_SPELLINGS = {
    "item": ("item_id", "response_id", "id"),
    "cluster": (
        *("cluster_id", "case_id", "case", "prompt_id", "question_id", "instance_id"),
        *("doc_id", "document_id", "pair_id", "pair"),
    ),
    "system": ("system_name", "system_id", "model", "model_name", "model_id"),
    "pair": ("pair_id", "comparison_id", "battle_id"),
    "family": ("model_family",),
    "domain": ("category", "topic"),
    "criterion": ("criteria", "dimension", "aspect"),
    "rater": (
        *("rater_id", "rater_name", "annotator", "annotator_id", "reviewer", "coder"),
        "worker_id",
    ),
    "rater_kind": ("rater_type",),
    "score": ("rating", "value", "label"),
    "system_a": ("model_a", "system_1", "model_1", "left_system", "left_model"),
    "system_b": ("model_b", "system_2", "model_2", "right_system", "right_model"),
    "winner": ("preferred", "vote"),
    "notes": (
        *("note", "reasoning", "rationale", "explanation", "comment", "comments", "remark"),
        *("remarks", "reason", "justification", "feedback"),
    ),
}
PROMPTS = (
    *("instruction", "instructions", "task", "context", "document", "article", "passage"),
    *("source_text", "vignette", "conversation", "prompt", "question", "query", "input"),
)
# The prompt of a table that has none of those.
LONE_PROMPTS = (
    *("question_text", "prompt_text", "query_text", "input_text", "problem", "problem_statement"),
    *("user_prompt", "user_question", "user_query", "user_input", "user_message"),
)
RESPONSES = (
    *("response", "output", "model_output", "model_response", "completion", "generation"),
    *("prediction", "answer", "summary", "text"),
)
REFERENCES = (
    *("reference", "reference_answer", "gold", "gold_answer", "ground_truth", "expected"),
    *("expected_output", "ideal", "target", "correct_answer"),
)
# These name the rater only where nothing else does: a user may instead have written the text.
RESPONDENTS = (
    *("user_id", "user", "username", "user_name", "annotator_name", "reviewer_id", "evaluator"),
    *("grader", "worker", "respondent", "respondent_id", "prolific_pid", "prolific_id"),
    *("participant", "participant_id", "email", "email_address"),
)
SHEET_COLUMNS = ("study_part", "shown_case", "shown_response", "shown_other")
HUMAN, JUDGE, SIMULATED = 0, 1, 2
SCORED, DOES_NOT_APPLY, UNANSWERED = 0, 1, 2
LEFT, RIGHT = 1, 2
SIDES = {
    **dict.fromkeys(["left", "l", "a", "first", "1"], LEFT),
    **dict.fromkeys(["right", "r", "b", "second", "2"], RIGHT),
}
WINNERS = {
    **dict.fromkeys(["a", "model_a", "system_a", "response_a", "left", "first"], 1),
    **dict.fromkeys(["b", "model_b", "system_b", "response_b", "right", "second"], -1),
    **dict.fromkeys(["tie", "draw", "equal", "both", "neither", "both_bad", "bothbad"], 0),
    **dict.fromkeys(["tie_bothbad", "tie_both_bad", "tie_inconsistent"], 0),
}
ONE_HOT = {"winner_model_a": 1, "winner_model_b": -1, "winner_tie": 0}
"""Some of the Arena's files have a column of 0 and 1 for each outcome."""
ORDERS = {"ab": LEFT, "a_b": LEFT, "ba": RIGHT, "b_a": RIGHT}
# With a number or a letter after it, each names one of its kind: rater1, Response 2, Q3, model_a.
COUNTED = {
    "rater": "r|h|rater|annotator|reviewer|coder|judge|expert|human|grader|evaluator|worker|crowd",
    "item": "item|response|answer|output|case|vignette|summary|text",
    "criterion": "q|question|criterion|dimension",
    "system": "model|system|",
}
USUAL_QUESTIONS = {
    *("accuracy", "clarity", "coherence", "completeness", "consistency", "correctness"),
    *("factuality", "faithfulness", "fluency", "harm", "helpfulness", "overall", "quality"),
    *("relevance", "safety", "style", "tone"),
}
SYSTEMS = {"baseline", "old", "new", "left", "right"}
SUMMARIES = {"mean", "average", "avg", "median", "total", "sum", "min", "max", "std"}
NO_RATERS = SUMMARIES | {
    *("majority", "consensus", "final", "gold", "truth", "verdict", "round", "session", "trial"),
    *("batch", "version", "order", "confidence", "difficulty", "severity"),
}
IMAGES = re.compile(
    r"(?:images?|pictures?|photos?|screenshots?)(?:_(?:\d|paths?|files?|urls?|name))?"
)


def spellings_of(*columns: str) -> dict[str, tuple[str, ...]]:
    """The other headers of each of these columns."""
    return {column: _SPELLINGS.get(column, ()) for column in columns}


IN_RESPONSE_TABLES = spellings_of("item", "cluster", "pair", "system", "family", "domain")
IN_RATING_TABLES = spellings_of(
    *("item", "cluster", "system", "criterion", "rater", "rater_kind", "score"),
    *("arm", "side", "position", "length", "occasion"),
)
IN_RATING_TABLES["item"] = ("item_id", "response_id", "unit", "subject", "target", "id")
# Only a table with a row for each score has these. In a wide one they could be raters or questions.
IN_LONG_TABLES = spellings_of("opponent", "entry", "points", "question_scale", "free_text")
IN_VOTE_TABLES = IN_RATING_TABLES | {
    **spellings_of("system_a", "system_b", "winner", "strength", "turn", "question_scale"),
    "rater": (*_SPELLINGS["rater"], "judge", "voter", "worker"),
}
# Among people's ratings, a column called "judge" may well hold a judge's scores.
IN_JUDGE_TABLES = {
    "rater": ("judge", "judge_name", *_SPELLINGS["rater"]),
    "rater_kind": (*_SPELLINGS["rater_kind"], "kind"),
    "score": (*_SPELLINGS["score"], "judge_score"),
}


def may_name_a_model(name: str) -> bool:
    key = column_key(name)
    if re.fullmatch(r"judge_?\w", key):  # a panel's judge 1, judge 2
        return False
    has_such_a_word = not {"judge", "llm"}.isdisjoint(key.split("_"))
    return family_of(name) != name or key in ("ai", "model") or has_such_a_word


def names_a_model(name: str) -> bool:
    """Not so for a name that people have too, as Claude, Judge Smith and Judge 12."""
    key = column_key(name)
    if family_of(name) == name:
        return key in ("ai", "judge", "model") or "llm" in key.split("_")
    is_a_brand = re.search("gpt|gemini|llama|qwen|mistral|deepseek", key)
    return bool(is_a_brand) or any(map(str.isdigit, name))
