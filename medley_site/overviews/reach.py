"""What is wrong with the site's address, its proxy or its mail."""

import json
import socket
import ssl
from dataclasses import asdict
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from django.conf import settings
from django.core import signing
from django.http import HttpRequest

from medley_site.serving.proxy import Forwarding, forwarding_of, is_local_visit
from ratings.core.hosts import is_this_machine
from ratings.raters.links import local_links_warning

PROBE = "probe"
PROBE_SECONDS = 8
IMPLICIT_TLS_PORT = 465
STARTTLS_PORTS = {25, 587}
# The first that fits.
_CAUSES: dict[type[Exception], str] = {
    socket.gaierror: "its name was not found. Add a DNS record for it",
    ssl.SSLCertVerificationError: "its certificate is not trusted, so browsers will warn",
    ssl.SSLError: "what answers there does not speak HTTPS for that name",
    ConnectionRefusedError: "nothing listens there. Start the proxy or the tunnel",
    TimeoutError: "no answer came. A firewall may be in the way",
    Exception: "the connection failed",
}


def address_problems(request: HttpRequest) -> list[str]:
    """From the settings, and from how this request arrived."""
    problems = [warning] if (warning := local_links_warning()) else []
    if settings.MEDLEY_URL.startswith("http:") and not is_this_machine(settings.MEDLEY_URL):
        problems.append(
            "MEDLEY_URL is not HTTPS, so passwords, links and ratings cross the network in clear."
        )
    if settings.MEDLEY_BEHIND_PROXY and not is_local_visit(request):
        problems += _proxy_problems(forwarding_of(request))
    return problems


def _proxy_problems(said: Forwarding) -> list[str]:
    hops, counted = len(said.hops), settings.MEDLEY_PROXIES
    shared = "so all visitors share one address and its rate limits"
    checks = {
        "The proxy sends no X-Forwarded-Proto, so plain HTTP cannot be redirected.": (
            not said.scheme
        ),
        "The proxy's X-Forwarded-Proto calls HTTPS visits 'http'. If there are two proxies, the "
        "inner one must pass on what the outer one says.": said.scheme == "http",
        f"The proxy sends no address in X-Forwarded-For, {shared}.": said.visitor is None,
        f"X-Forwarded-For has {hops} entries and MEDLEY_PROXIES is {counted}. If visitors pass "
        f"{hops} proxies, set it to {hops}, or all share one address and its rate limits.": (
            hops > counted
        ),
        f"MEDLEY_PROXIES is {counted}, but X-Forwarded-For shows only {hops}. A visitor could "
        "claim any address.": 0 < hops < counted,
        "X-Forwarded-For holds only this machine's address. Unless this visit came from here, "
        f"an inner proxy drops what the outer one says, {shared}.": bool(
            said.visitor and said.visitor.is_loopback and not is_this_machine(settings.MEDLEY_URL)
        ),
    }
    return [problem for problem, found in checks.items() if found]


def mail_problems() -> list[str]:
    if not settings.MEDLEY_SENDS_MAIL:
        return []
    port, implicit = settings.EMAIL_PORT, settings.EMAIL_USE_SSL
    checks = {
        "Port 465 needs EMAIL_URL to begin with smtp+ssl://.": (
            port == IMPLICIT_TLS_PORT and not implicit
        ),
        f"Port {port} needs EMAIL_URL to begin with smtp+tls://.": (
            port in STARTTLS_PORTS and implicit
        ),
        "EMAIL_URL has a password and no TLS. Begin it with smtp+tls://.": bool(
            settings.EMAIL_HOST_PASSWORD
            and not (implicit or settings.EMAIL_USE_TLS or port == IMPLICIT_TLS_PORT)
            and not is_this_machine(f"//{settings.EMAIL_HOST}")
        ),
        "MEDLEY_FROM_EMAIL is not set, and most servers refuse mail from localhost.": (
            "@localhost" in settings.DEFAULT_FROM_EMAIL
        ),
    }
    return [problem for problem, found in checks.items() if found]


def probe_answer(request: HttpRequest) -> dict[str, object] | None:
    """What the proxy said, if this request is the site's own call to its address."""
    try:
        signing.loads(request.GET.get(PROBE, ""), salt=PROBE, max_age=60)
    except signing.BadSignature:
        return None
    return asdict(forwarding_of(request))


def probe() -> list[str]:
    """Call MEDLEY_URL as a rater would, and name what is wrong."""
    address = settings.MEDLEY_URL
    call = f"{address}/healthz?{PROBE}={signing.dumps(PROBE, salt=PROBE)}"
    try:
        with build_opener(ProxyHandler({})).open(call, timeout=PROBE_SECONDS) as answer:
            said = Forwarding(**json.loads(answer.read(10_000)))
    except HTTPError as error:
        error.close()
        return [f"{address} answers {error.code}: {_meaning_of(error.code)}."]
    except (OSError, HTTPException) as error:
        reason = getattr(error, "reason", None)
        failure = reason if isinstance(reason, Exception) else error
        cause = next(cause for kind, cause in _CAUSES.items() if isinstance(failure, kind))
        return [f"{address} cannot be reached from this machine: {cause}."]
    except (ValueError, TypeError):
        advice = "Check where the proxy leads. For Caddy, MEDLEY_URL must not end in a slash."
        return [f"{address} answers, but it is not this site. {advice}"]
    return _proxy_problems(said) if settings.MEDLEY_BEHIND_PROXY else []


def _meaning_of(status: int) -> str:
    if status >= 502:
        return "the proxy runs, but cannot reach this site. Check the port that it points at"
    if status == 400:
        return "the proxy must pass the Host header on unchanged"
    return "the proxy refuses the request, or leads to another site"
