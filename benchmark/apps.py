from django.apps import AppConfig


class BenchmarkConfig(AppConfig):
    name = "benchmark"

    def ready(self) -> None:
        from benchmark import pipeline
        from benchmark.dispatch import register_sweep
        from benchmark.versions import panel

        pipeline.register_kinds()
        panel.register_kind()
        register_sweep("claim audit", _audit_next, every=2)


def _audit_next() -> None:
    from benchmark.models import Audit

    if Audit.objects.filter(result="", error="").exists():
        from benchmark.versions import audits  # NumPy is slow to import

        audits.work_requests()
