"""The Celery app. Messages only wake workers: the database holds the work."""

import os
import sys

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "medley_site.settings")

_import_path = sys.path.copy()
app = Celery("medley")
# Celery puts the working folder first, where a user's own statistics.py would be imported.
sys.path[:] = _import_path

app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()  # `current_app` is per thread, and falls back to the default
