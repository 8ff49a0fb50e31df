from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from benchmark.datasets import default_dataset, fetch_dataset
from benchmark.management.base import MedleyCommand
from benchmark.management.files import as_table
from benchmark.models import Dataset


class Command(MedleyCommand):
    help = "Fetch the benchmark's cases, or list the versions stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        fetch = actions.add_parser("fetch", help="download v1.0, or read a wheel or folder")
        fetch.add_argument("--from", dest="source", type=Path, metavar="PATH")
        actions.add_parser("list", help="the versions stored")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        if action == "fetch":
            dataset = fetch_dataset(source=options["source"])
            self.stdout.write(f"{dataset}: {dataset.size} cases. Runs now use it by default.")
            return
        default = default_dataset()
        rows = [
            (each.name, each.short_hash, each.size, "default" if each == default else "")
            for each in Dataset.objects.all()
        ]
        self.stdout.write(as_table(("Name", "Hash", "Cases", ""), rows))
