from typing import Any

from django.apps import AppConfig
from django.db.backends.signals import connection_created


class SiteConfig(AppConfig):
    name = "medley_site"
    verbose_name = "Medley Review"

    def ready(self) -> None:
        from benchmark.queue.task_runner import CHORES
        from medley_site.accounts import mail
        from medley_site.storage.scrubbing import scrub
        from ratings.safeguards.erasure import personal_data_erased

        connection_created.connect(_without_jit)
        personal_data_erased.connect(scrub)
        CHORES.append((2, mail.start_sending))


def _without_jit(connection: Any, **_: object) -> None:
    """PostgreSQL would spend a second on compiling a page's query that then runs in a tenth."""
    if connection.vendor == "postgresql":
        connection.connection.execute("SET jit = off")
