from django.apps import AppConfig
from django.db.models.signals import post_delete


class BenchmarkConfig(AppConfig):
    name = "benchmark"

    def ready(self) -> None:
        from benchmark.forms import imports
        from benchmark.queue import file_parts, task_runner, task_steps, tasks
        from benchmark.runs import pipeline
        from benchmark.versions import panel
        from benchmark.views import once

        pipeline.register_kinds()
        panel.register_kind()
        tasks.task_added.connect(task_runner.see_that_it_runs)
        post_delete.connect(file_parts.delete_with_the_file, self.get_model("ImportFile"))
        task_runner.CHORES += [
            (60, imports.clear_old),
            (60, once.forget_old),
            (3600, task_steps.forget_old),
        ]
