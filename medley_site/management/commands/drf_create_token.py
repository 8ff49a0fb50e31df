"""In place of the REST framework's own command, which would print the stored hash."""

from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User

from benchmark.core.errors import UserError
from benchmark.management.base import MedleyCommand
from medley_site.accounts import users


class Command(MedleyCommand):
    help = "Make a researcher's API token."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("-r", "--reset", action="store_true", help="replace the present one")

    def handle(self, *args: Any, username: str, reset: bool, **options: Any) -> None:
        user = User.objects.filter(username=username).first()
        if user is None:
            raise UserError(f"No researcher signs in as '{username}'.")
        if hasattr(user, "auth_token") and not reset:
            raise UserError(f"The token of {user} cannot be shown again. --reset replaces it.")
        self.stdout.write(f"Generated token {users.replace_api_token(user=user)} for user {user}")
