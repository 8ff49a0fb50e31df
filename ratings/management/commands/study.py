import json
import sys
from argparse import ArgumentParser
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.conf import settings

from benchmark.core.csv_export import csv_chunks
from benchmark.core.errors import UserError
from benchmark.core.wording import counted
from benchmark.management import files
from benchmark.management.base import MedleyCommand
from benchmark.management.reading import (
    add_reading_flags,
    dry_run_text,
    mapping_of,
    named_paths,
    save_mapping,
)
from ratings import reports
from ratings.formats.rubric_text import read_rubric
from ratings.management.blinding_text import blinding_lines, blinding_summary
from ratings.models import Study
from ratings.raters import recruitment, workloads
from ratings.raters.links import local_links_warning
from ratings.reports import exports, joined
from ratings.reports.downloads import write_files
from ratings.reports.quotes import quotes_of
from ratings.reports.study_analysis import SLICES
from ratings.safeguards.fixed_once_started import before_rating_starts
from ratings.stats.report.formats import text_table
from ratings.studies import (
    blinding_review,
    changing,
    extending,
    giveaways,
    judge_draw,
    making,
    outlook,
    previews,
    removing,
    sequels,
)
from ratings.studies.further_file import SUSPECT_CHOICES, FurtherFile
from ratings.studies.giveaway_remedies import REMEDIES, remedy_giveaways
from ratings.studies.rounds import looking
from ratings.studies.rounds.standing import standing_of
from ratings.studies.study_files import plan_from_file
from ratings.work import progress, shares

_STATES = {"open": Study.State.OPEN, "pause": Study.State.PAUSED, "close": Study.State.CLOSED}


class Command(MedleyCommand):
    help = "Make a rating study, invite raters, and export or report its ratings."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)

        def about_a_study(name: str, text: str) -> ArgumentParser:
            action: ArgumentParser = actions.add_parser(name, help=text, description=text)
            action.add_argument("slug", metavar="SLUG")
            return action

        create = actions.add_parser("create", help="make a study from a study file, and open it")
        create.add_argument("file", type=Path, metavar="FILE")
        add_reading_flags(create)
        listing = actions.add_parser("list", help="print each study's slug, state and progress")
        listing.add_argument("--archived", action="store_true", help="list the archived ones")
        blinding = about_a_study("blinding", "list what is struck or suspect, or change that")
        blinding.add_argument("--strike", action="append", default=[], metavar="PHRASE")
        blinding.add_argument("--keep", action="append", default=[], metavar="PHRASE")
        blinding.add_argument("--giveaways", choices=REMEDIES, help="what to do about them")
        invite = about_a_study("invite", "print one personal link a line")
        invite.add_argument("--count", type=int, default=1, metavar="N")
        invite.add_argument("--days", type=int, metavar="N", help="how long the links work")
        invite.add_argument(
            "--expertise", action="append", default=[], metavar="DOMAIN", help="these raters' field"
        )
        extend = about_a_study("extend", "add pairs or raters; links and ratings stay")
        add_reading_flags(extend)
        add = extend.add_argument
        add("--pairs", type=int, metavar="N", help="from the spare cases, or from --file")
        add("--shared", type=int, metavar="N", help="how many of them everyone rates (all)")
        add("--raters", type=int, default=0, metavar="N", help="further places on the panel")
        add("--file", type=Path, action="append", help="a further table, like the first")
        add("--system", action="append", default=[], metavar="NAME", help="that of each --file")
        add(
            "--suspects",
            choices=SUSPECT_CHOICES,
            default="",
            help="for the file's new suspect phrases",
        )
        add(
            "--once-more", action="append", default=[], metavar="PAIR", help="one more rater for it"
        )
        about_a_study("fill-gaps", "deal skipped pairs, and those of excluded raters, again")
        add = about_a_study(
            "rounds", "take any checkpoint that is due, and list the checkpoints"
        ).add_argument
        add("--judge", help="name the judge in question, before the first checkpoint")
        add(
            "--end",
            action="store_true",
            help="take no more checkpoints; the verdict stays provisional",
        )
        add = about_a_study(
            "revise", "make a linked draft: fresh cases, the same raters"
        ).add_argument
        add("new_slug", metavar="NEW_SLUG")
        add("--rubric", type=Path, metavar="FILE", help="the revised rubric")
        export = about_a_study("export", "print the ratings table, as CSV")
        export.add_argument(
            "--table",
            choices=list(exports.TABLES),
            default="ratings",
            help="'all' adds excluded raters; 'history' has every version, with comments and times",
        )
        export.add_argument(
            "--joined",
            type=Path,
            metavar="FILE",
            help="write every score with its texts and reasons to a .jsonl or .parquet file",
        )
        archive = about_a_study("archive", "close the study, and take it out of the list")
        archive.add_argument("--undo", action="store_true", help="put it back; it stays closed")
        delete = about_a_study("delete", "delete a study that has no ratings, for good")
        delete.add_argument("--yes", action="store_true", help="do not ask first")
        report = about_a_study("report", "print the analysis")
        report.add_argument("--by", choices=SLICES, default="", help="also report on each slice")
        report.add_argument("--full", action="store_true", help="every table, not only the answer")
        report.add_argument("--json", action="store_true", help="print every statistic as JSON")
        report.add_argument(
            "--output", type=Path, metavar="FOLDER", help="also write the report's files here"
        )
        for name in _STATES:
            about_a_study(name, f"{name} the study")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        if action == "create":
            self._create(options)
        elif action == "list":
            self._list(archived=options["archived"])
        elif action in _STATES:
            study = making.find_study(options["slug"])
            changing.change_state(study=study, state=_STATES[action], by=None)
        else:
            act = getattr(self, f"_{action}".replace("-", "_"))
            act(making.find_study(options["slug"]), options)

    def _create(self, options: dict[str, Any]) -> None:
        plan = plan_from_file(path=options["file"], mapping=mapping_of(options))
        save_mapping(plan.pool.reading, options)
        if options["dry_run"]:
            self.stdout.write(dry_run_text(previews.of_a_new_study(plan.pool, plan.spec)))
            return
        study = plan.create()
        design = study.design
        size = previews.size_of(design, study.noun, sum(shares.free_places(study).values()))
        self.stdout.write(
            f"Made the study {study.slug}: {size}. {settings.MEDLEY_URL}{study.get_absolute_url()}"
        )
        for sentence in (study.source["summary"], *study.caveats):
            self._note(sentence)
        if summary := blinding_summary(study):
            self._note(summary)
        if found := giveaways.unaccepted(study):
            self._note(f"It stays a draft. {' '.join(map(str, found))} {giveaways.way_on(study)}")
            return
        self._note(" ".join(outlook.of_study(study)))
        if study.awaits_its_draw:
            judge = design.drawn_by
            self._note(
                f"It is drawn once {judge} has scored every response. Next: medley judge run "
                f"{study.slug} --model MODEL --name {judge}, or medley judge import"
            )
            return
        if design.rounds:
            looks = ", ".join(map(str, design.rounds))
            self._note(f"It has checkpoints at {looks} cases, and needs a judge: medley judge")
        self._note(f"Next: medley study invite {study.slug} --count {design.raters}")

    def _list(self, *, archived: bool) -> None:
        for study in Study.objects.filter(archived=archived, is_being_made=False):
            done = progress.completion(study)
            labels = [label for label in ("scripted", "simulated") if getattr(study, label)]
            columns = [study.slug, study.state, f"{done['rated']} of {done['planned']} rated"]
            self.stdout.write("\t".join(columns + labels))

    def _blinding(self, study: Study, options: dict[str, Any]) -> None:
        strike, keep, remedy = (options[each] for each in ("strike", "keep", "giveaways"))
        blinding_review.check_phrases(study, strike=strike, keep=keep)
        with before_rating_starts(study) if strike or keep or remedy else nullcontext():
            for phrase in strike:
                blinding_review.strike_phrase(study=study, phrase=phrase, by=None)
            for phrase in keep:
                blinding_review.keep_phrase(study=study, phrase=phrase, by=None)
            if remedy:
                self._note(remedy_giveaways(study=study, remedy=remedy, by=None))
        for line in blinding_lines(study):
            self.stdout.write(line)
        if found := giveaways.unaccepted(study):
            self._note(f"{' '.join(map(str, found))} {giveaways.way_on(study)}")
        elif study.state == Study.State.DRAFT:
            self._note(" ".join(outlook.of_study(study)))
            self._note(f"Next: medley study open {study.slug}")

    def _invite(self, study: Study, options: dict[str, Any]) -> None:
        judge_draw.require_drawn(study)
        invited = recruitment.invite(
            study=study,
            count=options["count"],
            expertise=options["expertise"],
            days=options["days"],
        )
        for each in invited:
            self.stdout.write(each.link)
        if warning := local_links_warning():
            self._note(warning)
        if reserves := sum(not each.rater.has_share for each in invited):
            self._note(
                f"No place is free for the last {reserves}: they are reserves, who take over when "
                "a rater is marked as dropped out on the study's Raters page."
            )

    def _extend(self, study: Study, options: dict[str, Any]) -> None:
        file = None
        if paths := options["file"]:
            file = FurtherFile(
                named_paths(paths), mapping_of(options), options["system"], options["suspects"]
            )
            save_mapping(file.pool_for(study).reading, options)
        asked = {name: options[name] for name in ("pairs", "shared", "raters", "once_more")}
        if options["dry_run"]:
            self.stdout.write(
                dry_run_text(previews.of_an_extension(study=study, file=file, **asked))
            )
            return
        extension = extending.extend_study(study=study, file=file, **asked)
        self.stdout.write(f"{extension.summary}.")
        self._note_free_places(study)

    def _fill_gaps(self, study: Study, options: dict[str, Any]) -> None:
        dealt = workloads.fill_gaps(study=study, by=None)
        self.stdout.write(f"Dealt {counted(dealt, study.noun)} again.")
        self._note_free_places(study)

    def _note_free_places(self, study: Study) -> None:
        if places := sum(shares.free_places(study).values()):
            self._note(f"Next: medley study invite {study.slug} --count {places}")

    def _rounds(self, study: Study, options: dict[str, Any]) -> None:
        if not study.rounds_state:
            raise UserError(f"The study {study.slug} has no planned rounds.")
        if options["judge"]:
            looking.name_the_judge(study=study, judge=options["judge"], by=None)
        looking.advance_in_turn(study=study)
        if options["end"]:
            looking.end_the_plan(study=study, by=None)
        standing = standing_of(study)
        if (table := standing.table).rows:
            self.stdout.write(text_table(table))
        if look := standing.next_look:
            self.stdout.write(
                f"Checkpoint {look.number} waits for: {'; '.join(standing.waits_for)}."
            )

    def _revise(self, study: Study, options: dict[str, Any]) -> None:
        path = options["rubric"]
        rubric = read_rubric(files.read_file(path), name=path.name) if path else None
        draft = sequels.revise_study(
            study=study, slug=options["new_slug"], rubric=rubric, owner=None
        )
        self.stdout.write(
            f"Made the draft {draft.slug}: {counted(draft.design.pairs, f'fresh {draft.noun}')}, "
            f"and {counted(draft.raters.count(), 'rater')} whose links will lead to it."
        )
        self._note(" ".join(outlook.of_study(draft)))
        self._note(f"Next: medley study open {draft.slug}")

    def _archive(self, study: Study, options: dict[str, Any]) -> None:
        if options["undo"]:
            changing.set_archived(study=study, archived=False, by=None)
        else:
            removing.archive_study(study=study, by=None)

    def _delete(self, study: Study, options: dict[str, Any]) -> None:
        removing.require_no_ratings(study)
        if not options["yes"]:
            if not sys.stdin.isatty():
                raise UserError("Deleting cannot be undone. Add --yes to say that you are sure.")
            self._note(f"Delete {study.slug} for good, with its raters and judges? [y/N]")
            if sys.stdin.readline().strip().lower() not in ("y", "yes"):
                raise UserError("Nothing was deleted.")
        removing.delete_study(study=study, by=None)
        self.stdout.write(f"Deleted the study {study.slug}.")

    def _export(self, study: Study, options: dict[str, Any]) -> None:
        if path := options["joined"]:
            _write_joined(study, path, options["table"])
            return
        columns, rows = exports.table_of(study, options["table"])
        for chunk in csv_chunks(columns, rows):
            self.stdout.write(chunk, ending="")

    def _report(self, study: Study, options: dict[str, Any]) -> None:
        looking.advance_in_turn(study=study)
        if folder := options["output"]:
            write_files(reports.analyse_study(study, options["by"]), folder, quotes_of(study))
        if options["json"]:
            self.stdout.write(json.dumps(reports.study_report_json(study, options["by"]), indent=1))
        else:
            self.stdout.write(reports.study_report_text(study, options["by"], full=options["full"]))

    def _note(self, text: str) -> None:
        self.stderr.write(text, style_func=str)


def _write_joined(study: Study, path: Path, table: str) -> None:
    if (ending := path.suffix[1:].lower()) not in joined.ENDINGS:
        raise UserError(f"The name of a joined export ends in .jsonl or .parquet, unlike {path}.")
    if table != "ratings":
        raise UserError(f"--joined holds the ratings table. It cannot go with --table {table}.")
    files.check_writable(path)
    content = joined.content(study, ending)
    with path.open("wb") as file:
        file.writelines([content] if isinstance(content, bytes) else map(str.encode, content))
