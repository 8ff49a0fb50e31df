"""Celery's one task. Its message only wakes a worker: losing or repeating one does no harm."""

import logging
import threading
from collections import defaultdict

from celery import shared_task
from django.db import InterfaceError, OperationalError, connection

from benchmark import execution

WAKE = "benchmark.wake"
# Set while this process's worker for an owner shuts down.
STOPS: defaultdict[str, threading.Event] = defaultdict(threading.Event)
logger = logging.getLogger(__name__)


@shared_task(name=WAKE, ignore_result=True)
def wake(endpoint_id: int, owner: str) -> None:
    try:
        execution.work_endpoint(endpoint_id, STOPS[owner], job__owner=owner)
    except (OperationalError, InterfaceError) as error:
        logger.warning("The database cannot be used: %s", " ".join(str(error).split()))
    finally:
        connection.close()
