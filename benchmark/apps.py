from django.apps import AppConfig


class BenchmarkConfig(AppConfig):
    name = "benchmark"

    def ready(self) -> None:
        from benchmark import pipeline
        from benchmark.versions import audits, panel

        pipeline.register_kinds()
        panel.register_kind()
        audits.register_sweep()
