from django.apps import AppConfig


class RatingsConfig(AppConfig):
    name = "ratings"

    def ready(self) -> None:
        from benchmark.dispatch import register_sweep
        from ratings import judging

        judging.register_kind()
        register_sweep("reports", _analyse_next, every=1)


def _analyse_next() -> None:
    from ratings.models import StoredReport

    if StoredReport.objects.exclude(due_at=None).exists():
        from ratings.reports import queue  # slow to import, and most workers never need it

        queue.work_next()
