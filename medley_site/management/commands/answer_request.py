import logging
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from benchmark.management.base import MedleyCommand
from benchmark.queue import processes
from medley_site.heavy_requests.answering import answer
from medley_site.heavy_requests.exchange import Exchange


class Command(MedleyCommand):
    help = "Answer one heavy request for the site, which starts this itself."
    needs_database = False  # the site has prepared it

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        processes.give_way(gigabytes=settings.MEDLEY_ANALYSIS_GIGABYTES)
        logging.getLogger("medley_site.requests").setLevel(logging.WARNING)  # the server logs it
        answer(Exchange(folder))
