from argparse import ArgumentParser
from typing import Any

from benchmark.core.errors import UserError
from benchmark.management.base import MedleyCommand
from medley_site import serving


class Command(MedleyCommand):
    help = "Serve the site with gunicorn, beside `medley worker`. It needs CELERY_BROKER_URL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        serving.add_address_arguments(parser)
        parser.add_argument("--processes", type=serving.count, default=2, help="default: 2")
        parser.add_argument("--threads", type=serving.count, default=4, help="in each; default: 4")

    def handle(
        self, *args: Any, host: str, port: int, processes: int, threads: int, **options: Any
    ) -> None:
        serving.require_broker()
        try:
            from medley_site.gunicorn_server import Server
        except ImportError as error:
            raise UserError(f"gunicorn cannot be used ({error}). {serving.HOSTING}") from error
        listener = serving.listen(host, port)
        # No sign-in link here: a server's output is kept as its log.
        self.stdout.write(f"{serving.whereabouts(host)}\n`medley admin` prints a link to sign in.")
        self.stdout.flush()
        Server(listener, processes=processes, threads=threads).run()
