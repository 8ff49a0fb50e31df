"""API tokens. Only a hash is stored, so neither the database nor a backup gives one away."""

import hashlib
import secrets

from django.contrib.auth.models import User
from rest_framework.authentication import TokenAuthentication
from rest_framework.authtoken.models import Token
from rest_framework.exceptions import AuthenticationFailed

HASHED = "#"  # no token begins with it
KEY_LENGTH = 40


def stored_form(token: str) -> str:
    return (HASHED + hashlib.sha256(token.encode()).hexdigest())[:KEY_LENGTH]


def issue(user: User) -> str:
    token = secrets.token_hex(KEY_LENGTH // 2)
    Token.objects.create(user=user, key=stored_form(token))
    return token


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        try:
            return super().authenticate_credentials(stored_form(key))
        except AuthenticationFailed:
            if key.startswith(HASHED) or "\0" in key:
                raise
        # A script that makes a `Token` itself stores it as it is.
        return super().authenticate_credentials(key)
