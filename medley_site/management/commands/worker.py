from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connections

from benchmark.core.memory import share_one_heap
from benchmark.management.base import MedleyCommand
from medley_site.celery import app
from medley_site.serving import listening


class Command(MedleyCommand):
    help = "Work the queue as a Celery worker, beside `medley serve`. Run as many as you like."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--concurrency",
            type=listening.count,
            default=settings.CELERY_WORKER_CONCURRENCY,
            help="the most model calls that this worker has in flight (default: %(default)s)",
        )

    def handle(self, *args: Any, concurrency: int, **options: Any) -> None:
        share_one_heap()
        listening.require_broker()
        connections.close_all()
        worker = app.Worker(
            concurrency=concurrency,
            quiet=True,
            redirect_stdouts=False,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        )
        self.stderr.write("The worker has started. Ctrl-C stops it.", str)
        worker.start()
        raise SystemExit(worker.exitcode)
