from importlib import import_module

from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "medley_site"
    verbose_name = "Medley Review"

    def ready(self) -> None:
        import_module("medley_site.celery")  # so that every shared task binds to our app
