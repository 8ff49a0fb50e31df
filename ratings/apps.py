from django.apps import AppConfig


class RatingsConfig(AppConfig):
    name = "ratings"

    def ready(self) -> None:
        from benchmark.dispatch import register_sweep
        from ratings import judging

        judging.register_kind()
        register_sweep("reports", _analyse_next, every=1)


def _analyse_next() -> None:
    from ratings.reports.queue import work_next  # loads NumPy, which most commands do without

    work_next()
