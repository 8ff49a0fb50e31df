"""The child process in which heavy tasks run. It loads Django itself, so imports come late."""

import gc
import multiprocessing
import os
import sys
import threading
from contextlib import suppress
from importlib import import_module

from benchmark.core.memory import return_freed_memory

_SMALL_MEGABYTES = 300


def prepare() -> None:
    """Run after the raters' pages, within a cap on memory, and no longer than the parent lives.

    Windows has neither the priority nor the cap.
    """
    import django
    from django.conf import settings

    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    os.environ["ARROW_DEFAULT_MEMORY_POOL"] = "system"  # its own keeps what pandas has freed
    threading.Thread(target=_exit_with_the_parent, daemon=True).start()
    if sys.platform != "win32":
        import resource

        os.nice(10)
        with suppress(ValueError, OSError):  # a lower cap is in force already
            cap = int(settings.MEDLEY_ANALYSIS_GIGABYTES * 2**30)
            resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    django.setup()


def warm_up() -> None:
    import_module("pandas")
    gc.freeze()


def work(pk: int, token: str) -> bool:
    """Do a task, and say whether this process has stayed small enough to keep."""
    from django.db import connection

    from benchmark.models import Task
    from benchmark.queue import task_steps

    gc.set_threshold(100_000)  # or collections would walk a whole upload, some under the write lock
    try:
        for task in Task.objects.defer("arguments", "result").filter(pk=pk, token=token):
            task_steps.work(task)
    finally:
        connection.close()
        return_freed_memory()
    if sys.platform == "win32":
        return True
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10) < _SMALL_MEGABYTES


def _exit_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
