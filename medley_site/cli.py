"""The entry point of `medley` and `manage.py`."""

import atexit
import gc
import os
import sys
from difflib import get_close_matches
from importlib.metadata import PackageNotFoundError, version
from io import TextIOWrapper

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class

OUR_APPS = {"medley_site": "The site", "benchmark": "The benchmark", "ratings": "Studies"}
OTHERS_THAT_NEED_TABLES = {"changepassword", "createsuperuser", "shell"}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "medley_site.settings"
    _collect_less_often()
    _write_any_text()
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        sys.stdout.write(f"Medley Review {_version()}\n")
        return
    _set_up()
    get_commands().pop("drf_create_token", None)  # it would store a token unhashed
    if arguments in ([], ["help"], ["--help"], ["-h"]):
        sys.stdout.write(_overview())
    elif arguments[0] == "help" or arguments[0] in get_commands():
        if arguments[0] in OTHERS_THAT_NEED_TABLES:
            execute_from_command_line(["medley", "prepare_database"])
        execute_from_command_line(["medley", *arguments])
    else:
        near = get_close_matches(arguments[0], get_commands(), n=1)
        hint = f"Did you mean '{near[0]}'?" if near else "`medley --help` lists them."
        sys.exit(f"Error: There is no command '{arguments[0]}'. {hint}")


def _collect_less_often() -> None:
    """Collecting garbage while libraries load, and again on exit, adds half a second."""
    gc.set_threshold(20_000, 2, 2)
    atexit.register(gc.freeze)


def _write_any_text() -> None:
    """Windows gives a pipe a code page that lacks most characters, and doubles a CSV's CR."""
    for stream in (sys.stdout, sys.stderr):
        if not isinstance(stream, TextIOWrapper):
            continue
        if stream.isatty():
            stream.reconfigure(errors="backslashreplace")
        elif stream.encoding != "utf-8" or os.linesep != "\n":
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def _set_up() -> None:
    try:
        django.setup()
    except ImproperlyConfigured as error:
        if "psycopg" in str(error):
            sys.exit("Error: PostgreSQL needs the `hosting` extra: pip install '.[hosting]'")
        sys.exit(f"Error: {' '.join(str(error).split())}")
    except ValueError:  # its own message can quote a password
        causes = "MEDLEY_TIME_ZONE, MEDLEY_LOG_LEVEL, or a port or password in a *_URL variable"
        sys.exit(f"Error: A setting cannot be read. Check {causes}.")
    except OSError as error:
        sys.exit(f"Error: MEDLEY_HOME cannot be used: {error}")


def _version() -> str:
    try:
        return version("medley-review")
    except PackageNotFoundError:
        return "(not installed)"


def _overview() -> str:
    lines = ["usage: medley COMMAND [options]"]
    for app, heading in OUR_APPS.items():
        lines += ["", heading]
        for name in sorted(name for name, owner in get_commands().items() if owner == app):
            summary = load_command_class(app, name).help.split(". ")[0].rstrip(".")
            lines.append(f"  {name:<18}{summary}")
    lines += ["", "`medley COMMAND --help` gives a command's options. Django's commands work too."]
    return "\n".join(lines) + "\n"
