"""The leaderboard, its plots, paired comparisons, the progressive mode and the published table."""

from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from benchmark.forms.fields import errors_to
from benchmark.forms.uploads import UploadForm
from benchmark.protocol import plots
from benchmark.protocol.published import CAVEAT, findings
from benchmark.protocol.scores import OUTCOMES, T1, T2
from benchmark.protocol.standings import ABILITY_TITLES, MAS, TIER_TITLES, TITLES, ipsative
from benchmark.queue.tasks import task
from benchmark.runs import leaderboard
from benchmark.runs.judge_checks import checks_by_judge
from benchmark.runs.leaderboard import Group, Standing
from benchmark.runs.progressive import latest_progressive_runs, pressure_report
from benchmark.runs.published import import_published, published_rows
from benchmark.views.guard import guarded

PAGE_SIZE = 25


@require_safe
def leaderboard_page(request: HttpRequest) -> HttpResponse:
    groups = leaderboard.groups()
    if not groups:
        return render(request, "benchmark/runs/leaderboard.html")
    group = _group(request, groups)
    page = Paginator(group.standings, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "groups": groups,
        "group": group,
        "checks": checks_by_judge(group, request.user),
        "page": page,
        "rows": [_row(standing, group.domains) for standing in page],
        "plotted": any(standing.n for standing in page),
        "sized": any(standing.run.billions for standing in group.scored),
        "known": any(standing.known_answers for standing in page),
        "titles": {"tiers": TIER_TITLES, "abilities": ABILITY_TITLES, "outcomes": OUTCOMES},
        "most_profiles": plots.MOST_PROFILES,
    }
    return render(request, "benchmark/runs/leaderboard.html", context)


@require_safe
def plot(request: HttpRequest, name: str) -> HttpResponse:
    if name == "sensitivity":
        reports = map(pressure_report, latest_progressive_runs())
        rows = [(each.run.label, each.sensitivity) for each in reports]
        svg = _drawn(plots.sensitivity, rows) if rows else None
    else:
        group = _group(request, leaderboard.groups())
        page = Paginator(group.standings, PAGE_SIZE).get_page(request.GET.get("page"))
        svg = _group_plot(name, group, [standing for standing in page if standing.n])
    if svg is None:
        raise Http404
    return HttpResponse(svg, content_type="image/svg+xml")


@require_safe
def compare_page(request: HttpRequest) -> HttpResponse:
    group = _group(request, leaderboard.groups())
    runs = {str(run.pk): run for run in group.runs}
    first, second = (runs.get(request.GET.get(side, "")) for side in ("first", "second"))
    differences = leaderboard.compare(first, second) if first and second else {}
    rows = [(TITLES[name], estimate) for name, estimate in differences.items()]
    context = {"group": group, "first": first, "second": second, "rows": rows}
    return render(request, "benchmark/runs/compare.html", context)


@require_safe
def progressive_page(request: HttpRequest) -> HttpResponse:
    page = Paginator(latest_progressive_runs(), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"page": page, "reports": [pressure_report(run) for run in page]}
    return render(request, "benchmark/runs/progressive.html", context)


@guarded
def published_page(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_to(form, "file"):
            import_published(data=form.content(), name=form.cleaned_data["file"].name)
            return redirect("benchmark:published")
    rows = published_rows()
    found = findings(rows)
    page = Paginator(rows, 2 * PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "form": form,
        "caveat": CAVEAT,
        "page": page,
        "titles": TITLES.values(),
        "rows": [(row, [row.scores.get(key) for key in TITLES]) for row in page],
        "findings": found,
        "lowest": [(ABILITY_TITLES[key], count) for key, count in found.lowest_ability.items()],
    }
    return render(request, "benchmark/runs/published.html", context)


def _group(request: HttpRequest, groups: Sequence[Group]) -> Group:
    """The group asked for, or else that of the latest run."""
    if not groups:
        raise Http404
    return next((group for group in groups if group.key == request.GET.get("group")), groups[0])


def _row(standing: Standing, domains: Sequence[str]) -> dict[str, Any]:
    return {
        "standing": standing,
        "mas": standing.mean(MAS),
        "tiers": [standing.mean(tier) for tier in TIER_TITLES],
        "abilities": [standing.mean(name) for name in ABILITY_TITLES],
        "ipsative": [standing.mean(ipsative(name)) for name in ABILITY_TITLES],
        "domains": [standing.domain_mean(domain) for domain in domains],
        "known": [standing.known_answers[outcome] for outcome in OUTCOMES.values()],
    }


def _group_plot(name: str, group: Group, shown: Sequence[Standing]) -> str | None:
    if name == "families":
        points = [(s.run.family, size, s.mms) for s in group.scored if (size := s.run.billions)]
        return _drawn(plots.families, points, group.score_name) if points else None
    if not shown:
        return None
    if name == "ranking":
        return _drawn(plots.ranking, [(s.run.label, s.mms) for s in shown], group.score_name)
    if name == "tiers":
        return _drawn(
            plots.tiers,
            {
                TIER_TITLES[tier]: (
                    [(s.run.label, s.mean(tier)) for s in shown],
                    {line: tiers[tier] for line, tiers in group.fixed_answers.items()},
                )
                for tier in (T1, T2)
            },
        )
    if name == "profiles" and group.judges:
        means = {
            s.run.label: [fmean(s.figures[key].values) for key in ABILITY_TITLES] for s in shown
        }
        return _drawn(plots.profiles, list(ABILITY_TITLES.values()), means)
    return None


def _drawn(plot: Callable[..., str], *data: object) -> str:
    return draw(partial(plot, *data), figures="leaderboard")


@task("Drawing a figure", subject="figures")
def draw(plot: Callable[[], str], *, figures: str) -> str:
    return plot()
