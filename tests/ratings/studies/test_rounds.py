import multiprocessing
import os
import signal
from collections import Counter
from unittest.mock import Mock

import pytest
from django.core import mail as outbox
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from benchmark.core.errors import UserError
from benchmark.llm.providers import resolve
from benchmark.llm.scripted import KEYWORD_JUDGE
from benchmark.models import Call, Worker
from benchmark.queue import jobs
from ratings.judges import listing, running
from ratings.models import Assignment, JudgeScore, Mail, Rating, Study
from ratings.raters import departures, submitting, workloads
from ratings.reports import study_report_json, study_report_text
from ratings.studies import dealing, extending
from ratings.studies.rounds import looking, readiness
from ratings.studies.rounds.standing import standing_of
from ratings.work import assignments, offers, shares
from tests.ratings.work.test_shares import at_once
from tests.support.rounds import CONTRARY, answers, panel, pool_with_a_judge, work
from tests.support.study_fixtures import JUDGE
from tests.support.tasks import send_mail, work_tasks

BORDERLINE = 0.27


@pytest.fixture
def in_rounds(make_study):
    def make(errors=CONTRARY, **keys):
        keys = {"rounds": [6, 12, 18, 24], "raters": 3, "pairs": None} | keys
        return make_study(pool_with_a_judge(30, errors), **keys)

    return make


def finish_round(study, raters, count=6):
    for rater in raters:
        work(rater, count)
    return looking.advance(study=study)


def verdicts(study):
    return [(look["cases"], look["verdict"]) for look in study_report_json(study)["rounds"]]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"rounds": [12, 12]}, "total number of cases"),
        ({"rounds": [2, 12]}, "5 cases"),
        ({"rounds": [12, 31]}, "only 30"),
        ({"pairs": 10}, "takes the place of 'pairs'"),
        ({"raters": 1}, "two raters"),
        ({"shared": 4}, "two raters"),
    ],
)
def test_a_plan_that_cannot_work_is_refused(in_rounds, keys, cause):
    with pytest.raises(UserError, match=cause):
        in_rounds(**keys)


def test_each_round_is_balanced_over_domains_and_sides(in_rounds):
    study = in_rounds(BORDERLINE, raters=2)
    assert finish_round(study, panel(study))
    for first in (1, 7, 13):
        turns = study.assignments.filter(pair__order__range=(first, first + 5))
        assert set(Counter(turns.values_list("pair__domain")).values()) == {4}
        assert set(Counter(turns.values_list("rater", "flipped")).values()) == {3}


def test_a_quick_rater_runs_one_round_ahead_waits_and_is_mailed(in_rounds, invite, settings):
    settings.MEDLEY_SENDS_MAIL = True
    study = in_rounds(BORDERLINE)
    quick, slow = invite(study), panel(study, 2)
    study.raters.filter(pk=quick.rater.pk).update(email="quick@example.org")
    assert work(quick.rater) == 12
    assert quick.post().heading == "You are up to date"
    assert "We will e-mail you" in quick.html
    assert not looking.advance(study=study)
    assert [look.verdict for look in finish_round(study, slow)] == ["inconclusive"]
    assert Mail.objects.get().kind == Mail.Kind.MORE_WORK
    assert quick.go("").heading == "Pair 13 of 18"
    assert study_report_json(study)["standing"] == "provisional"
    assert "(PROVISIONAL)" in study_report_text(study, full=True)


def test_a_stop_withdraws_what_nobody_has_begun_and_a_pair_in_hand_is_stored(in_rounds):
    study = in_rounds()
    in_hand, drafting, last = panel(study)
    work(in_hand, 7), work(drafting, 6)
    held, begun = (r.assignments.get(code=assignments.next_code(r)) for r in (in_hand, drafting))
    assignments.save_draft(rater=drafting, assignment=begun, entered=answers(drafting, begun))
    assert finish_round(study, [last])[0].decisive
    assert list(study.assignments.unrated()) == [begun]
    submitting.submit(rater=in_hand, assignment=held, entered=answers(in_hand, held))
    assert (work(in_hand), work(drafting), work(last)) == (0, 1, 0)
    assert Rating.objects.current().count() == 21
    assert not study.raters.filter(finished_at=None)
    assert verdicts(study) == [(6, "not supported")]
    assert "standing" not in study_report_json(study)
    assert (standing_of(study).seconds_spent, standing_of(study).seconds_left) == (21 * 60, 51 * 60)


def test_the_rater_who_completes_a_round_gets_no_pair_after_the_stop(in_rounds, invite):
    study = in_rounds()
    last = invite(study).begin()
    finish_round(study, panel(study, 2))
    work(last.rater, 5)
    assert last.go("").rate().heading == "Thank you"


def test_later_scores_move_the_figures_but_not_the_stored_verdict(in_rounds):
    study = in_rounds()
    finish_round(study, panel(study))
    for rating in Rating.objects.filter(assignment__rater__number=1):
        for arm, scores in rating.scores.items():
            JudgeScore.objects.filter(
                response__pair=rating.assignment.pair, response__arm=arm
            ).update(scores=scores)
    gap = next(v for v in study_report_json(study)["values"] if v["statistic"] == "judge_gap")
    assert gap["value"] > 0
    assert gap["verdict"] == "not supported"


def test_raters_who_barely_agree_stop_the_study_with_no_verdict(in_rounds):
    study = in_rounds(rounds=[15, 30])
    for rater in panel(study):
        work(rater, 15, errors=1)
    [look] = looking.advance(study=study)
    assert (look.verdict, look.decisive) == ("no verdict", True)


def test_a_look_waits_for_places_and_for_the_choice_of_a_judge(in_rounds):
    study = in_rounds()
    for score in JudgeScore.objects.all():
        JudgeScore.objects.create(response=score.response, judge="other", scores=score.scores)
    assert not finish_round(study, panel(study, 2))
    assert standing_of(study).waits_for == [
        "1 place that no rater has taken",
        "your choice of the judge in question",
    ]
    looking.go_on_without_empty_places(study=study, by=None)
    looking.name_the_judge(study=study, judge="other", by=None)
    assert looking.advance(study=study)
    with pytest.raises(UserError, match="cannot change"):
        looking.name_the_judge(study=study, judge=JUDGE, by=None)
    with pytest.raises(UserError, match="stay on record"):
        listing.remove_judge(study=study, name="other", by=None)


def test_a_judge_is_given_each_round_within_its_caps(in_rounds):
    study = in_rounds(BORDERLINE, judge=JUDGE)
    spec = running.JudgeSpec(resolve(KEYWORD_JUDGE))
    judge = running.start_judge(study=study, spec=spec, limits=jobs.Limits(max_calls=30))
    assert Call.objects.count() == 24
    finish_round(study, panel(study))
    judge.job.refresh_from_db()
    assert (Call.objects.count(), judge.job.max_calls) == (36, 30)


def test_a_look_waits_for_a_judge_that_is_still_at_work(in_rounds):
    study = in_rounds(None)
    running.start_judge(study=study, spec=running.JudgeSpec(resolve(KEYWORD_JUDGE)))
    assert not finish_round(study, panel(study))
    assert standing_of(study).waits_for == [f"{KEYWORD_JUDGE}, which has 12 calls left or failed"]


def test_an_exclusion_withdraws_the_look_which_is_taken_again_at_the_same_limits(in_rounds):
    study = in_rounds()
    raters = panel(study)
    [first] = finish_round(study, raters)
    departures.exclude(rater=raters[0], reason="Hurried", by=None)
    [again] = looking.advance(study=study)
    assert (again.recomputed, again.level) == (True, first.level)
    assert again.pools[0].gap != first.pools[0].gap
    [withdrawn] = study_report_json(study)["withdrawn_looks"]
    assert withdrawn["withdrawn_because"] == "R01 was excluded"
    departures.include(rater=raters[0], by=None)
    assert looking.advance(study=study)[0].pools == first.pools


def test_a_look_that_loses_its_second_rater_waits_for_another(in_rounds):
    study = in_rounds(raters=2)
    raters = panel(study)
    finish_round(study, raters)
    departures.withdraw(rater=raters[0], delete_ratings=True, erase_details=False, by=None)
    assert not looking.advance(study=study)
    assert verdicts(study) == []
    assert shares.free_places(study) == {"": 1}
    assert finish_round(study, panel(study, 1))[0].recomputed


def test_an_extension_takes_the_cases_after_the_last_look_and_resumes_no_plan(in_rounds, capsys):
    study = in_rounds()
    raters = panel(study)
    with pytest.raises(UserError, match="still running"):
        extending.extend_study(study=study, pairs=2)
    work(raters[0], 2)
    finish_round(study, raters)
    held_out = set(study.pairs.filter(held_out=True))
    call_command("study", "close", "pilot")
    call_command("study", "extend", "pilot", "--pairs", "8")
    assert "Added 8 pairs." in capsys.readouterr().out
    assert [work(rater) for rater in raters] == [6, 8, 8]
    study.refresh_from_db()
    assert (study.state, looking.advance(study=study)) == (Study.State.OPEN, [])
    assert set(study.pairs.filter(held_out=True)) == held_out
    report = study_report_json(study)
    added = next(v for v in report["subsets"]["added"] if v["statistic"] == "judge_gap")
    assert (report["standing"], len(report["rounds"])) == ("exploratory", 1)
    assert (added["cases"], added["verdict"], added.get("standing")) == (8, "not supported", None)
    after_the_look = study.pairs.filter(order__range=(7, 14)).values_list("cluster", flat=True)
    assert report["settings"]["course"]["added"] == sorted(after_the_look)


def test_the_researchers_are_told_once(in_rounds, researcher, researcher_client, settings):
    settings.MEDLEY_SENDS_MAIL = True
    researcher.email = "owner@example.org"
    researcher.save()
    study = in_rounds()
    finish_round(study, panel(study))
    send_mail()
    assert [each.subject for each in outbox.outbox] == ["Checkpoint 1 of pilot: not supported"]
    assert "Stopping saved about 54 min" in researcher_client.get("/studies/pilot/").text
    assert "<svg" in researcher_client.get("/studies/pilot/rounds.svg").getvalue().decode()


@pytest.mark.django_db(transaction=True)
def test_raters_who_complete_a_round_at_the_same_moment_cause_one_look(in_rounds):
    study = in_rounds(BORDERLINE)
    raters = panel(study)
    finish_round(study, raters, 5)

    def last_pair(index):
        work(raters[index], 1)
        return len(looking.advance(study=Study.objects.get()))

    assert sum(at_once(3, last_pair)) == study.looks.count() == 1
    assert study.assignments.count() == 3 * 18


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it kills a forked process")
@pytest.mark.django_db(transaction=True)
def test_a_look_that_kill_9_cuts_off_is_taken_once_afterwards(in_rounds):
    study = in_rounds(BORDERLINE)
    for rater in panel(study):
        work(rater, 6)

    def die_at_the_last_step():
        workloads.deal_and_tell = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)
        looking.advance(study=study)

    connection.close()
    process = multiprocessing.get_context("fork").Process(target=die_at_the_last_step)
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL
    assert (study.looks.count(), study.assignments.count()) == (0, 3 * 12)
    looking.start_due_looks(), looking.start_due_looks()
    assert (study.looks.count(), study.assignments.count()) == (1, 3 * 18)


def test_a_round_whose_offers_were_discarded_is_dealt_again(in_rounds, monkeypatch):
    study, offer_round = in_rounds(BORDERLINE), dealing.offer_round

    def offered_and_lost(study, number):
        monkeypatch.undo()
        offered = offer_round(study, number)
        offers.discard(Assignment.with_offers.filter(study=study))
        return offered

    for rater in panel(study):
        work(rater, 6)
    monkeypatch.setattr(dealing, "offer_round", offered_and_lost)
    looking.advance(study=study)
    assert study.assignments.exclude(rater=None).count() == study.assignments.count() == 3 * 18


def test_no_look_is_taken_for_a_judge_that_was_removed_meanwhile(in_rounds, monkeypatch):
    study, is_ready = in_rounds(BORDERLINE), readiness.is_ready

    def ready_and_then_not(*arguments):
        monkeypatch.undo()
        was_ready = is_ready(*arguments)
        JudgeScore.objects.all().delete()
        return was_ready

    for rater in panel(study):
        work(rater, 6)
    monkeypatch.setattr(readiness, "is_ready", ready_and_then_not)
    assert looking.advance(study=study) == []


def test_a_look_leaves_a_task_that_queues_the_judges_next_round(in_rounds, request):
    study = in_rounds(BORDERLINE)
    running.start_judge(study=study, spec=running.JudgeSpec(resolve(KEYWORD_JUDGE)))
    looking.name_the_judge(study=study, judge=JUDGE, by=None)
    for rater in panel(study):
        work(rater, 6)
    request.getfixturevalue("nobody_works")
    looking.advance(study=study)
    assert Call.objects.count() == 24
    work_tasks()
    assert Call.objects.count() == 36


def test_a_command_leaves_the_look_to_a_site_that_runs(in_rounds, monkeypatch):
    study, start = in_rounds(BORDERLINE), Mock(wraps=looking.advance.start)
    for rater in panel(study):
        work(rater, 6)
    monkeypatch.setattr(looking.advance, "start", start)
    Worker.objects.create(name="site", serves_site=True, seen_at=timezone.now())
    assert [look.number for look in looking.advance_in_turn(study=study)] == [1]
    assert start.call_count == 1


def test_cases_that_a_report_had_shown_give_no_clean_verdict(in_rounds):
    study = in_rounds()
    raters = panel(study)
    work(raters[0]), work(raters[1])
    finish_round(study, raters[2:])
    assert len(extending.extend_study(study=study, pairs=8).cases) == 2
    assert len(extending.extend_study(study=study, raters=1).cases) == 2
    [work(rater) for rater in raters]
    extending.extend_study(study=study, raters=1)
    assert "added" not in study_report_json(study)["subsets"]
    assert Study.objects.get().rounds_state != Study.Rounds.ENDED


def test_a_rater_added_before_any_look_loosens_no_limit(in_rounds):
    study = in_rounds()
    [work(rater, 5) for rater in panel(study)]
    extending.extend_study(study=study, raters=1)
    report = study_report_json(study)
    assert (report["standing"], report["settings"]["look"]["number"]) == ("provisional", 1)


def test_someone_from_prolific_is_not_left_waiting_when_the_study_stops(in_rounds, invite):
    study = in_rounds()
    bot = invite(study).post().post()
    study.raters.update(route="prolific")
    looking.end_the_plan(study=study, by=None)
    assert "return your submission" in bot.post().html


def test_the_instructions_give_the_whole_plan_and_not_the_pairs_dealt_so_far(in_rounds, invite):
    bot = invite(in_rounds()).post().post()
    assert "You will rate up to 24 pairs, in rounds." in " ".join(bot.html.split())
