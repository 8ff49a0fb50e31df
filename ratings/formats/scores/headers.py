"""What the words of a header say that it names: a rater, a question, an item, or none of them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations

from benchmark.core.names import family_of
from benchmark.core.tables import column_key

Halves = dict[str, tuple[str, str]]


def _set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


_FILLERS = _set_of("score scores rating ratings label value of the no nr num number")
_RATERS = _set_of(
    "rater annotator reviewer coder judge expert human grader marker evaluator assessor reader "
    "observer worker crowd labeler labeller examiner clinician doctor dr nurse physician student "
    "teacher novice slot llm ai"
)
_ITEMS = _set_of("item response answer output case vignette summary unit sample text stimulus")
_QUESTIONS = _set_of(
    "accuracy accurate adequacy appropriateness clarity clear coherence completeness conciseness "
    "consistency correctness correct coverage creativity depth empathy engagement factuality "
    "faithfulness fluency grammar groundedness harm harmfulness harmlessness helpfulness helpful "
    "honesty informativeness naturalness overall quality readability relevance safety safe "
    "specificity style tone toxicity truthfulness usefulness validity verbosity"
)
_SUMMARIES = _set_of(
    "mean average avg median majority consensus adjudicated adjudication resolved reconciled "
    "final total sum sd std stdev variance diff difference delta combined aggregate "
    "mittelwert durchschnitt gesamt konsens moyenne promedio consenso gemiddelde medelvärde 平均"
)
_CONCLUSIONS = _set_of(
    "gold truth ground reference expected agreed agree agreement disagreement match mode range "
    "minimum maximum decision tiebreak tiebreaker composite"
)
_BOOKKEEPING = _set_of(
    "round turn batch block phase wave session trial run repeat attempt version part page order "
    "index row line seq sequence id group set split fold condition site day week month year date "
    "time seconds secs minutes duration spent taken n count rank seed temperature unnamed column "
    "pre post before after stage iteration epoch cohort replicate retest "
    "runde durchgang ronde rodada turno omgång раунд 轮次"
)
# They say whose round or order it is. Alone, one may be a question.
_QUALIFIERS = _set_of(
    "annotation collection display presentation rubric guideline task study survey self"
)
_RULINGS = _set_of("verdict ruling tie breaker arbiter arbitration adjudicator")
_MACHINES = _set_of("ai model bot machine auto automatic automated predicted prediction")
_FOOTERS = _set_of(
    "mean means average averages avg median total totals subtotal sum std stdev stddev variance iqr"
    " mittelwert durchschnitt gesamt moyenne promedio gemiddelde medelvärde 平均"
)
# An item may be called so too.
_UNSURE_FOOTERS = _set_of("mode min max minimum maximum range count deviation sd kappa agreement")
_IN_FOOTERS = _set_of("grand column col row rater overall all per standard dev weighted")
_ASIDES = _set_of(
    "confidence certainty difficulty priority weight level flag flagged age experience years "
    "words tokens word category type domain topic clicks edits retries revision revisions shots"
)
_REMARKS = _set_of(
    "comment comments note notes remark remarks reason reasoning rationale explanation feedback "
    "justification why"
)
_MODELS = _set_of(
    "gpt chatgpt openai anthropic gemini llama qwen mistral mixtral deepseek grok sonnet opus "
    "haiku "
    "llm"
)
# People are called so too.
_SURNAMES = _set_of("day page block row seed weight word post rank gold ground sum ai bot dr")
_NO_NAMES = _set_of(
    "again second revised revision redo new old copy corrected updated recheck review standard "
    "test visit prompt data panel recode recoded rerated followup later"
)
_LISTED = frozenset().union(
    *(_RATERS, _ITEMS, _QUESTIONS, _SUMMARIES, _CONCLUSIONS, _BOOKKEEPING, _RULINGS, _MACHINES),
    *(_ASIDES, _REMARKS, _MODELS, _NO_NAMES, _QUALIFIERS),
)
_LONGEST = 300
_BRACKETED = re.compile(r"(.*\S)\s*(?:\(([^()]+)\)|\[([^][]+)\])")
_RUN_TOGETHER = (r"(?<=\d)(?=[^\W\d_])", r"(?<=[a-z])(?=[A-Z])")  # rater1acc, annAcc
_SEPARATORS = [
    re.compile(each) for each in (r"\s[-–—]\s|[:|/]+|__", r"[_.]", r"[-_.\s]+", *_RUN_TOGETHER)
]
_MOST_PARTS = 12


@lru_cache(20_000)
def words_of(header: str) -> tuple[str, ...]:
    """Without numbers, and without words such as "score" that any column may carry."""
    words = re.findall(r"[^\W\d_]+", column_key(header[:_LONGEST]))
    return tuple(word for word in words if word not in _FILLERS)


def _is_only(header: str, *vocabularies: frozenset[str]) -> bool:
    words = words_of(header)
    return bool(words) and all(any(word in each for each in vocabularies) for word in words)


def _is_numbered(header: str) -> bool:
    return any(map(str.isdigit, header))


def names_a_rater(header: str) -> bool:
    words = words_of(header)
    return not _RATERS.isdisjoint(words) or (words in (("r",), ("h",)) and _is_numbered(header))


def names_a_kind_of_rater(header: str) -> bool:
    """Such as "expert", to which a number or a letter would add which one."""
    return _is_only(header, _RATERS) and not _is_numbered(header)


def questions_in(header: str) -> frozenset[str]:
    return _QUESTIONS.intersection(words_of(header))


def names_a_question(header: str) -> bool:
    is_listed = words_of(header) in (("q",), ("question",), ("criterion",), ("dimension",))
    return (is_listed and _is_numbered(header)) or "?" in header or bool(questions_in(header))


def names_an_item(header: str) -> bool:
    words = words_of(header)
    return len(words) == 1 and words[0] in _ITEMS and _is_numbered(header)


def is_a_series(headers: Sequence[str]) -> bool:
    """Such as u1, u2 and u3."""
    return all(map(_is_numbered, headers)) and len(set(map(words_of, headers))) == 1


def is_a_summary(header: str) -> bool:
    return not _SUMMARIES.isdisjoint(words_of(header))


def is_only_a_summary(name: str) -> bool:
    return _is_only(name, _SUMMARIES) and not _is_numbered(name)


def is_a_footer(name: str, *, among_numbers: bool) -> bool:
    """Such as "Grand Total" under a table, or "Max" under items that all have a number."""
    footers = _FOOTERS | _UNSURE_FOOTERS if among_numbers else _FOOTERS
    is_worded = _is_only(name, footers, _IN_FOOTERS) and not _is_numbered(name)
    return is_worded and not footers.isdisjoint(words_of(name))


def has_a_listed_word(name: str) -> bool:
    return not _LISTED.isdisjoint(words_of(name))


def is_a_full_name(name: str) -> bool:
    """Such as "Ann Day" or "A. Gold", and not "Ann Retest" or "Human Gold"."""
    parts = re.split(r"[-. ]+", name[:_LONGEST].strip(". "))
    is_written_so = len(parts) > 1 and all(part.isalpha() and part.istitle() for part in parts)
    words = {word for word in words_of(name) if len(word) > 1}
    return is_written_so and len(words_of(name)) > 1 and words & _LISTED <= _SURNAMES


def is_clerical_only_as_a_surname(name: str) -> bool:
    """Such as "Page" or "ann.day". A `post` or a `rank` would follow the scores as a rater does."""
    listed = _LISTED.intersection(word for word in words_of(name) if len(word) > 1)
    return bool(listed) and listed <= clerical_words_in(name) & _SURNAMES - {"post", "rank"}


def is_a_code_name(name: str, peers: Collection[str]) -> bool:
    """Such as "SD" among initials, or "delta" after "alpha"."""
    if name.casefold() == "delta":
        return not {"alpha", "gamma", "charlie"}.isdisjoint(map(str.casefold, peers))
    is_initials = bool(re.fullmatch(r"[a-z]{1,2}", name.casefold())) and name.casefold() != "ai"
    return is_initials and all(len(each) == len(name) and each.isalpha() for each in peers)


def mentions_a_conclusion(name: str) -> bool:
    return not (_CONCLUSIONS | _RULINGS).isdisjoint(words_of(name))


def mentions_a_machine(name: str) -> bool:
    return not _MACHINES.isdisjoint(words_of(name))


def clerical_words_in(name: str) -> set[str]:
    """Words of bookkeeping, or of what is noted beside a score. A lone letter is an initial."""
    words = (word for word in words_of(name) if len(word) > 1)
    return {word for word in words if word in _BOOKKEEPING or word in _ASIDES}


def names_within(names: Iterable[str]) -> dict[str, str]:
    """Each name that holds the whole of another, as "ann (retest)" holds "ann", with that other."""
    parts = {name: _parts_of(name) for name in sorted(names)}
    by_parts = {own: name for name, own in parts.items()}
    return {
        name: by_parts[own[start:end]]
        for name, own in parts.items()
        for start, end in combinations(range(min(len(own), _MOST_PARTS) + 1), 2)
        if end - start < len(own) and own[start:end] in by_parts
    }


def _parts_of(name: str) -> tuple[str, ...]:
    parts = re.findall(r"[^\W\d_]+|\d+", column_key(name[:_LONGEST]))
    return tuple(part for part in parts if part not in _FILLERS)


def is_a_conclusion(header: str) -> bool:
    return _is_only(header, _CONCLUSIONS)


def is_bookkeeping(header: str) -> bool:
    is_worded = mentions_bookkeeping(header) and _is_only(header, _BOOKKEEPING, _QUALIFIERS)
    return is_worded or words_of(header)[-1:] == ("id",)


def is_unnamed(header: str) -> bool:
    """What pandas and we call a column that has no header."""
    return words_of(header) in (("unnamed",), ("column",))


def mentions_bookkeeping(name: str) -> bool:
    return not _BOOKKEEPING.isdisjoint(words_of(name))


def is_an_aside(header: str) -> bool:
    """Something that is noted beside a score, though it could be asked as a question."""
    return not _ASIDES.isdisjoint(words_of(header)) and _is_only(
        header, _ASIDES, _BOOKKEEPING, _RATERS, _QUALIFIERS
    )


def is_a_tally(header: str) -> bool:
    """Such as "n_retries" or "edit count"."""
    return bool(re.match(r"(?:n|num|number_of)_\D|.+_count$", column_key(header[:_LONGEST])))


def is_a_remark(header: str) -> bool:
    return not _REMARKS.isdisjoint(words_of(header))


def may_name_a_model(name: str) -> bool:
    if re.fullmatch(r"judge_?\w", column_key(name)):  # a panel's judge 1, judge 2
        return False
    return family_of(name) != name or bool({"judge", "llm"} & set(column_key(name).split("_")))


def names_a_model(name: str) -> bool:
    """Not so for a name that people have too, as Claude, Judge Smith and Judge 12."""
    words = words_of(name)
    if not may_name_a_model(name):
        return False
    if family_of(name) == name:
        return "llm" in words or (words == ("judge",) and not _is_numbered(name))
    return _is_numbered(name) or not _MODELS.isdisjoint(words)


def grids_in(headers: Sequence[str]) -> list[Halves]:
    """The best ways to cut the headers in two so that names on both sides recur.

    The best take in most headers with the fewest names. Headers of three names have two such.
    """
    grids: dict[tuple[object, ...], Halves] = {}
    for grid in sorted(filter(None, map(_crossing, _cuts(headers))), key=_strands_a_number):
        grids.setdefault(_pattern_of(grid), grid)
    best = min(map(_waste_of, grids.values()), default=None)
    return [grid for grid in grids.values() if _waste_of(grid) == best]


def _waste_of(grid: Halves) -> tuple[int, int]:
    firsts, seconds = map(set, zip(*grid.values(), strict=True))
    return -len(grid), len(firsts) * len(seconds)


def _pattern_of(grid: Halves) -> tuple[object, ...]:
    """Alike for cuts that group the headers alike."""
    firsts: dict[str, int] = {}
    seconds: dict[str, int] = {}
    return tuple(
        (header, firsts.setdefault(first, len(firsts)), seconds.setdefault(second, len(seconds)))
        for header, (first, second) in grid.items()
    )


def cut_in_two(headers: Sequence[str]) -> Halves:
    """For headers that are known to hold two names. Those that cannot be cut are left out."""
    whole = (grid for grid in grids_in(headers) if len(grid) == len(headers))
    return next(whole, None) or max(
        _cuts(headers), key=lambda cut: (len(cut), not _strands_a_number(cut))
    )


def _strands_a_number(halves: Halves) -> bool:
    """As when depth_coder_2 is cut before the 2."""
    return any(half.isdigit() or len(half) == 1 for pair in halves.values() for half in pair)


def _cuts(headers: Sequence[str]) -> Iterator[Halves]:
    short = [header for header in headers if len(header) <= _LONGEST]
    bracketed = {header: _BRACKETED.fullmatch(header) for header in short}
    yield {header: (at[1], (at[2] or at[3]).strip()) for header, at in bracketed.items() if at}
    for separator in _SEPARATORS:
        found = {header: list(separator.finditer(header)) for header in short}
        for place in (0, -1, 1, -2, 2):
            halves = {
                header: (header[: at[place].start()].strip(), header[at[place].end() :].strip())
                for header, at in found.items()
                if -len(at) <= place < len(at)
            }
            yield {header: pair for header, pair in halves.items() if all(pair)}


def _crossing(halves: Halves) -> Halves:
    firsts = Counter(first.casefold() for first, _ in halves.values())
    seconds = Counter(second.casefold() for _, second in halves.values())
    recurs = {
        header: (firsts[first.casefold()] > 1, seconds[second.casefold()] > 1)
        for header, (first, second) in halves.items()
    }
    if not any(map(all, recurs.values())):
        return {}
    return {header: pair for header, pair in halves.items() if any(recurs[header])}
