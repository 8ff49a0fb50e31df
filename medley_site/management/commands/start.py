import gc
import signal
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress import create_server

from benchmark.core.memory import share_one_heap
from benchmark.management.base import MedleyCommand
from benchmark.queue.dispatch import embedded_worker
from benchmark.queue.tasks import MOST_WAITING
from medley_site.accounts import users
from medley_site.serving import listening

THREADS = 6


class Command(MedleyCommand):
    help = "Serve the site and work the queue, in one process."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--demo", action="store_true", help="add scripted runs and two example studies"
        )
        listening.add_address_arguments(parser)

    def handle(self, *args: Any, demo: bool, host: str, port: int, **options: Any) -> None:
        share_one_heap()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with listening.listen(host, port) as listener:
            if demo:
                self._add_demo()
            # One process serves every request, so its copy of a stored session cannot go stale.
            settings.SESSION_ENGINE = "django.contrib.sessions.backends.cached_db"
            server = create_server(
                listening.raters_in_turn(get_wsgi_application()),
                sockets=[listener],
                threads=THREADS + MOST_WAITING,
                connection_limit=listening.most_connections(),
                asyncore_use_poll=True,
                clear_untrusted_proxy_headers=not settings.MEDLEY_BEHIND_PROXY,
            )
            with embedded_worker():
                if link := users.first_sign_in_link():
                    self.stdout.write(f"Sign in with this link, which works once:\n  {link}\n\n")
                self.stdout.write(listening.whereabouts(host, listener.getsockname()[1]))
                self.stdout.flush()
                gc.freeze()  # what is loaded by now stays, so collections need not walk it
                server.run()

    def _add_demo(self) -> None:
        from ratings.demo import ensure_demo, missing_studies, where_to_look

        owner = users.first_administrator()
        if missing_studies():
            self.stderr.write(
                "The demo fills in within a minute; the home page shows how far.", str
            )
            ensure_demo.start_once(owner=owner)
        self.stdout.write("\n".join([*where_to_look(), "", ""]))
