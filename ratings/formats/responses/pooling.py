"""From a table of responses to a pool, with an account of what was done to it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from benchmark.core.errors import UserError
from benchmark.core.json_text import storable
from benchmark.core.material import (
    BOTH,
    JUDGE,
    RATERS,
    REASONING,
    TEXT,
    Answer,
    Context,
    transcript,
)
from benchmark.core.names import family_of, is_scripted
from benchmark.core.progress import in_step
from benchmark.core.rubric import Rubric, medley_rubric
from benchmark.core.rubric.model import PREFERENCE
from benchmark.core.striking.marking import marked
from benchmark.core.striking.striker import HIDDEN, Striker
from benchmark.core.tables.files import NamedSource
from benchmark.core.tables.reading import UNUSED, if_any, shown_with
from benchmark.core.wording import counted, listed, quoted
from ratings.core.fitting import asks_only_of_pairs
from ratings.core.pool import PAIRED, SINGLE, Pool, PoolPair, PoolResponse
from ratings.formats.responses.entries import ResponseRow
from ratings.formats.responses.layout import Layout
from ratings.formats.responses.logged_scores import JUDGE_NAME, judgements_of, refuse_proportions
from ratings.formats.responses.names import is_one_word, telling_names
from ratings.formats.responses.options import TableOptions
from ratings.formats.responses.pairing import Group, can_be_paired, group, systems_of
from ratings.formats.responses.reading import ReadResponses, read_responses
from ratings.formats.responses.reasoning import (
    PROMPTFOO_LABEL,
    with_reasoning_apart,
    without_reasoning,
)

_LISTED = 8
_MIXED_ARMS = (
    "The pairs mix several systems, so the paired difference compares no two systems in particular."
)
BORROWED_RUBRIC = (
    "No rubric was given, so the responses were rated on the benchmark's, which was written for "
    "revisions made after reading other analysts."
)


def table_pool(
    *,
    files: Sequence[NamedSource],
    options: TableOptions,
    rubric: Rubric | None = None,
    for_a_judge: bool = False,
) -> Pool:
    """No rubric means the benchmark's. `for_a_judge` takes responses singly if none can pair."""
    read = read_responses(files, options, rubric or medley_rubric())
    name = storable(listed([each.name for each in files], _LISTED))
    with shown_with(read.reading):
        return _pool(read, name, options, rubric, for_a_judge)


def _pool(
    read: ReadResponses, name: str, options: TableOptions, rubric: Rubric | None, for_a_judge: bool
) -> Pool:
    asked = rubric or medley_rubric()
    everything, audience = read.entries, options.reference_audience
    refuse_proportions(everything, asked)
    systems = _chosen_systems(everything, options, name)
    chosen = [entry for entry in everything if entry.system in systems]
    entries, of_reasoning, unanswered = _answers(chosen, options.show_reasoning)
    unasked = []
    if for_a_judge and not can_be_paired(entries):
        options, unasked = options.model_copy(update={"pairing": "single"}), _unasked(asked, name)
    groups, left_out = _groups(entries, options.pairing, systems, rubric)
    others = if_any(len(everything) - len(chosen), "response", " by systems that were not chosen")
    reading = read.reading.adding(left_out=[*unanswered, *left_out, *others])
    headers = {header for file in read.files for header in file.sheet.columns}
    unused = [c.header for c in reading.columns if c.role == UNUSED and c.header in headers]
    hidden = telling_names(
        {name for each in everything for name in (each.system, each.former_system)},
        families={n for each in everything for n in (each.system, each.former_system, each.family)},
        hide=options.hide,
        keep=options.keep,
    )
    strikers = _strikers(hidden, everything, options)
    taken: Counter[str] = Counter()
    pairs = [
        _pair(each, strikers, audience, taken, asked)
        for each in in_step("Hiding the systems' names", groups)
    ]
    match_ups = {systems_of(each) for each in groups if len(each) == 2}
    made = _what_was_made(name, groups, systems)
    caveats = [*(f"Left out: {each}." for each in reading.left_out), *reading.notes]
    caveats += [_MIXED_ARMS] if len(match_ups) > 1 else []
    caveats += [] if rubric else [BORROWED_RUBRIC]
    marks = [pair.marked for pair in pairs] + [r.marked for pair in pairs for r in pair.responses]
    struck = sum(each.struck_count for each in marks if each)
    notes = [made, *unasked, *of_reasoning]
    if unused:
        reading = reading.adding(left_out=[f"the columns {quoted(unused, 30)}, with no role"])
    return Pool(
        pairs=pairs,
        rubric=asked,
        pairing=PAIRED if match_ups else SINGLE,
        source={
            "summary": " ".join([*notes, *_what_is_shown(read.layouts, unused, audience, struck)]),
            "methods": f"The material was {made}",
            "file": name,
            "options": options.as_keys(),
            "systems": [s for s in systems if s],
            **({"named": _namings(everything)} if options.names else {}),
        },
        caveats=caveats,
        hidden_names=hidden,
        images={key: each for file in read.files for key, each in file.images.pictures.items()},
        reading=replace(
            reading,
            cases=len({pair.cluster for pair in pairs}),
            responses=sum(len(pair.responses) for pair in pairs),
            questions=len(asked.dimensions),
            notes=(*notes, *reading.notes),
        ),
        scripted=any(map(is_scripted, systems)),
        skips_preferences=bool(unasked),
    )


def _unasked(rubric: Rubric, name: str) -> list[str]:
    """A note on the preferences that single responses leave out. Some question must remain."""
    if asks_only_of_pairs(rubric):
        raise UserError(
            f"This judge only compares two responses, and no two in {name} have the same case and "
            "prompt. Add another system's responses to the same cases."
        )
    keys = [each.key for each in rubric.of_type(PREFERENCE)]
    return [f"Not asked, for want of pairs: {quoted(keys, _LISTED)}."] * bool(keys)


def _answers(
    rows: Sequence[ResponseRow], show_reasoning: bool
) -> tuple[list[ResponseRow], list[str], list[str]]:
    """The responses with their reasoning out or apart, a note on that, and what is lost."""
    kept, with_reasoning = [], 0
    responses = Counter(row.system for row in rows)
    labelled = Counter(row.system for row in rows if row.text.startswith(PROMPTFOO_LABEL))
    for row in rows:
        is_labelled = 2 * labelled[row.system] >= responses[row.system]
        parts = with_reasoning_apart(row.text, row.parts, is_labelled=is_labelled)
        with_reasoning += any(part.kind == REASONING for part in parts)
        if answer := without_reasoning(parts):
            parts = parts if show_reasoning else answer
            is_plain = not row.parts and [part.kind for part in parts] == [TEXT]
            kept.append(
                replace(row, text=transcript(parts), parts=() if is_plain else tuple(parts))
            )
    if not kept:
        raise UserError("Every response breaks off in its reasoning, and has no answer.")
    notes = []
    if with_reasoning and not show_reasoning:
        notes.append(f"The reasoning of {counted(with_reasoning, 'response')} is not shown.")
    return kept, notes, if_any(len(rows) - len(kept), "response", " with reasoning but no answer")


def _namings(entries: Sequence[ResponseRow]) -> list[dict[str, str]]:
    """The name that each file's system was given, and what the file itself called it."""
    found = dict.fromkeys((each.file, each.former_system, each.system) for each in entries)
    return [{"file": file, "was": was, "system": system} for file, was, system in found]


class _Strikers(NamedTuple):
    of_cases: Striker
    of_responses: Striker


def _groups(
    entries: Sequence[ResponseRow], pairing: str, systems: Sequence[str], rubric: Rubric | None
) -> tuple[list[Group], list[str]]:
    """The pairs and single responses, and a sentence on any that cannot be used."""
    if rubric and rubric.of_type(PREFERENCE) and pairing == "auto":
        pairing = "pairs"
    groups = group(entries, pairing=pairing, order=systems)
    pairs = [each for each in groups if len(each) == 2]
    if not (rubric and asks_only_of_pairs(rubric) and 0 < len(pairs) < len(groups)):
        return groups, []
    return pairs, if_any(len(groups) - len(pairs), "response", ", for want of a partner")


def _strikers(
    hidden: Sequence[str], rows: Sequence[ResponseRow], options: TableOptions
) -> _Strikers:
    """A system may be called by an ordinary word. In a prompt, which is the same for every system,
    such a word stays. So it does in the responses, if the prompts show it to be ordinary."""
    words = set(filter(is_one_word, hidden)).intersection(systems_of(rows)) - set(options.hide)
    prompts = "\n".join({each.text for row in rows for each in row.sections}) if words else ""
    ordinary = {word for word in words if re.search(rf"\b{re.escape(word.lower())}\b", prompts)}
    everyday = {name for name in systems_of(rows) if name.isalpha() and len(name) > 2} - set(hidden)
    everyday -= set(options.keep)
    return _Strikers(
        Striker(set(hidden) - words, suspects=words, allowed=options.keep),
        Striker(set(hidden) - ordinary, suspects=ordinary | everyday, allowed=options.keep),
    )


def _chosen_systems(entries: Sequence[ResponseRow], options: TableOptions, name: str) -> list[str]:
    present = sorted(set(systems_of(entries)))
    for system in options.systems:
        if system not in present:
            found = quoted(present, _LISTED) if any(present) else "no 'system' column"
            problem = f"One chosen system is '{system}', which is not in {name}."
            raise UserError(f"{problem} It has {found}.")
    return list(options.systems) or present


def _pair(
    entries: Group, strikers: _Strikers, audience: str, taken: Counter[str], rubric: Rubric
) -> PoolPair:
    first, last = entries[0], entries[-1]
    key = first.case if len(entries) == 2 else first.key
    taken[key] += 1
    references = {each.reference for each in entries} - {""}
    if len(references) > 1 or first.checklists != last.checklists:
        what = "reference answer" if len(references) > 1 else "checklist"
        raise UserError(f"{last.where}: this case has another {what} in {first.seen_from(last)}.")
    context = Context(first.sections, checklists=first.checklists)
    if references:
        context = replace(context, reference_answer=references.pop(), reference_for=audience)
    case = marked(context, strikers.of_cases.spans)
    return PoolPair(
        key=key if taken[key] == 1 else f"{key} ({taken[key]})",
        context=case.struck(HIDDEN),
        marked=case,
        responses=[_response(each, strikers.of_responses, rubric) for each in entries],
        domain=next((each.domain for each in entries if each.domain), ""),
        cluster=first.cluster,
    )


def _response(row: ResponseRow, striker: Striker, rubric: Rubric) -> PoolResponse:
    answer = marked(Answer(row.text, parts=row.parts), striker.spans)
    return PoolResponse(
        key=row.key,
        answer=answer.struck(HIDDEN),
        marked=answer,
        system=row.system,
        family=family_of(row.family or row.former_system or row.system),
        judgements=judgements_of(row, rubric),
    )


def _what_was_made(name: str, groups: Sequence[Group], systems: Sequence[str]) -> str:
    sizes = Counter(map(len, groups))
    made = [
        counted(sizes[size], noun)
        for size, noun in ((2, "pair"), (1, "single response"))
        if sizes[size]
    ]
    cases = counted(len({each[0].cluster for each in groups}), "case")
    authors = f", by {quoted(systems, _LISTED)}" if any(systems) else ""
    return f"{' and '.join(made)} on {cases} from {name}{authors}."


def _what_is_shown(
    layouts: Sequence[Layout], unused: Sequence[str], audience: str, struck: int
) -> list[str]:
    shown = dict.fromkeys(
        each.headers[column]
        for each in layouts
        for column in (*each.prompts, *each.images, *(own.column for own in each.responses))
    )
    layout, sentences = layouts[0], [f"Raters see {quoted(list(shown), _LISTED)}."]
    if audience:
        readers = {RATERS: "raters", JUDGE: "the judge", BOTH: "raters and the judge"}[audience]
        sentences.append(
            f"'{layout.headers[layout.reference]}' is the reference answer, for {readers}."
        )
    if scores := [layout.headers[column] for column in layout.scores.values()]:
        sentences.append(f"The judge '{JUDGE_NAME}' has the scores of {quoted(scores, _LISTED)}.")
    if unused:
        sentences.append(f"Not used: {quoted(unused, _LISTED)}.")
    if struck:
        sentences.append(f"A system's name was hidden in {counted(struck, 'place')}.")
    return sentences
