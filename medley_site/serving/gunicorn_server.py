"""gunicorn, configured here so that a host needs no configuration file."""

import gc
import logging
import socket
from typing import Any

from django.core.handlers.wsgi import WSGIHandler
from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger


class PrivateLogger(Logger):  # type: ignore[misc]
    """gunicorn's errors quote the request's path, so they go through our formatter."""

    def setup(self, cfg: Any) -> None:
        self.loglevel = logging.INFO
        self.error_log.setLevel(self.loglevel)
        self.error_log.propagate = True


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, listener: socket.socket, *, processes: int, threads: int) -> None:
        self.options = {
            "bind": f"fd://{listener.detach()}",
            "workers": processes,
            "threads": threads,
            "worker_class": "gthread",
            "keepalive": 75,  # longer than a proxy's, so that the proxy closes first
            "graceful_timeout": 8,
            "preload_app": True,  # the processes share one copy of the code
            "logger_class": PrivateLogger,
            "control_socket_disable": True,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> WSGIHandler:
        application = get_wsgi_application()
        get_resolver().check()  # imports the views
        connections.close_all()  # a connection cannot be shared across a fork
        gc.freeze()  # a collection writes to every object, so each process would get its own copy
        return application
