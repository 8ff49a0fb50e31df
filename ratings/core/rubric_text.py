"""A rubric as the YAML that people write."""

from typing import Any

import yaml

from benchmark.core.rubric import Question, Rubric, parse_rubric
from ratings.core.yaml_files import read_yaml


def read_rubric(data: bytes, *, name: str) -> Rubric:
    return parse_rubric(read_yaml(data, name=name))


def rubric_text(rubric: Rubric) -> str:
    """`read_rubric` gives the same rubric back."""
    return yaml.safe_dump(rubric_data(rubric), sort_keys=False, allow_unicode=True, width=96)


def rubric_data(rubric: Rubric) -> dict[str, Any]:
    """`parse_rubric` gives the same rubric back."""
    labelled = any(level.label for level in rubric.levels)
    scale = {level.value: level.label for level in rubric.levels}
    return {
        **rubric.model_dump(include={"title", "guidance"}, exclude_defaults=True),
        "scale": scale if labelled else list(scale),
        "dimensions": [_question(dimension, rubric) for dimension in rubric.dimensions],
    }


def _question(question: Question, rubric: Rubric) -> dict[str, Any]:
    anchors = {v: question.anchors[str(v)] for v in rubric.values if str(v) in question.anchors}
    criteria = [_question(each, rubric) for each in getattr(question, "criteria", ())]
    fields = question.model_dump() | {"anchors": anchors, "criteria": criteria}
    return {key: value for key, value in fields.items() if value}
