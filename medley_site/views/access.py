from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest


def researcher(request: HttpRequest) -> User:
    assert isinstance(request.user, User)  # LoginRequiredMiddleware has seen to it
    return request.user


def administrator(request: HttpRequest) -> User:
    user = researcher(request)
    if not user.is_superuser:
        raise PermissionDenied
    return user
