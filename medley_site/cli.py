"""The entry point of `medley` and `manage.py`."""

import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "medley_site.settings"
    execute_from_command_line(["medley", *sys.argv[1:]])
