from argparse import SUPPRESS, ArgumentParser
from contextlib import nullcontext
from typing import Any

from benchmark.management.base import MedleyCommand
from benchmark.queue import dispatch, processes
from medley_site.accounts import users
from ratings.demo import ensure_demo


class Command(MedleyCommand):
    help = "Add scripted runs and two example studies. `start --demo` does it in the background."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--behind-the-site", action="store_true", help=SUPPRESS)

    def handle(self, *args: Any, behind_the_site: bool, **options: Any) -> None:
        if behind_the_site:
            processes.give_way()
        with dispatch.shown_as_a_worker() if behind_the_site else nullcontext():
            lines = ensure_demo(owner=users.first_administrator())
        for line in lines:
            self.stdout.write(line)
