from argparse import ArgumentParser
from typing import Any

from benchmark.core.errors import UserError
from benchmark.core.memory import share_one_heap
from benchmark.management.base import MedleyCommand
from benchmark.queue.tasks import MOST_WAITING
from medley_site.serving import listening


class Command(MedleyCommand):
    help = "Serve the site with gunicorn, beside `medley worker`. It needs CELERY_BROKER_URL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        listening.add_address_arguments(parser)
        parser.add_argument("--processes", type=listening.count, default=2, help="default: 2")
        parser.add_argument(
            "--threads", type=listening.count, default=4, help="in each; default: 4"
        )

    def handle(
        self, *args: Any, host: str, port: int, processes: int, threads: int, **options: Any
    ) -> None:
        share_one_heap()
        listening.require_broker()
        try:
            from medley_site.serving.gunicorn_server import Server
        except ImportError as error:
            raise UserError(f"gunicorn cannot be used ({error}). {listening.HOSTING}") from error
        listener = listening.listen(host, port)
        # No sign-in link here: a server's output is kept as its log.
        self.stdout.write(listening.whereabouts(host, listener.getsockname()[1]))
        self.stdout.write("`medley admin` prints a link to sign in.")
        self.stdout.flush()
        Server(listener, processes=processes, threads=threads + MOST_WAITING).run()
