from argparse import ArgumentParser
from decimal import Decimal
from typing import Any

from benchmark.core.errors import UserError
from benchmark.core.wording import listed
from benchmark.management import files
from benchmark.management.base import MedleyCommand
from ratings.models import Study
from ratings.raters import prolific_studies
from ratings.raters.links import local_links_warning
from ratings.studies.making import find_study
from ratings.work import progress


class Command(MedleyCommand):
    help = "Make a study's draft on Prolific, and follow it. It needs PROLIFIC_API_TOKEN."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        draft = actions.add_parser("draft", help="make the draft; you publish it on Prolific")
        status = actions.add_parser(
            "status", help="list submissions, and free the places of those gone"
        )
        approve = actions.add_parser("approve", help="approve submissions, which pays them")
        for action in (draft, status, approve):
            action.add_argument("slug", metavar="SLUG")
        draft.add_argument("--reward", type=float, required=True, help="for each, such as 9.50")
        draft.add_argument("--minutes", type=int, help="by default, the study's own estimate")
        approve.add_argument("raters", nargs="+", metavar="RATER", help="such as R03")
        approve.add_argument("--yes", action="store_true", help="pay; without it, only say whom")

    def handle(self, *args: Any, action: str, slug: str, **options: Any) -> None:
        getattr(self, f"_{action}")(find_study(slug), options)

    def _draft(self, study: Study, options: dict[str, Any]) -> None:
        reward = Decimal(str(options["reward"]))
        made = prolific_studies.create_draft(study=study, reward=reward, minutes=options["minutes"])
        self.stdout.write(f"Made the draft {made}. Check it and publish it on Prolific.")
        if warning := local_links_warning():
            self.stderr.write(warning, str)

    def _status(self, study: Study, options: dict[str, Any]) -> None:
        everyone = prolific_studies.follow(study)
        here = progress.rater_progress(study, [each.rater for each in everyone])
        rows = [
            (
                row.rater,
                each.submission.status,
                row.stage,
                f"{row.rated}/{row.planned}",
                ", ".join(row.flags),
            )
            for each, row in zip(everyone, here, strict=True)
        ]
        self.stdout.write(files.as_table(("Rater", "On Prolific", "Here", "Rated", "Flags"), rows))

    def _approve(self, study: Study, options: dict[str, Any]) -> None:
        numbers = {rater.pseudonym: rater.number for rater in study.raters.all()}
        for name in sorted(set(options["raters"]) - numbers.keys()):
            raise UserError(f"The study has no rater '{name}'.")
        names = listed(options["raters"], 100)
        if not options["yes"]:
            raise UserError(f"This would pay {names}, and cannot be undone. Add --yes to do it.")
        prolific_studies.approve(study=study, numbers=[numbers[name] for name in options["raters"]])
        self.stdout.write(f"Asked Prolific to approve {names}.")
