"""The form-submitting rater, over real HTTP with one kept-alive connection."""

import time
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from urllib.parse import urlencode, urlsplit

from tests.support.raters import Bot


class HttpRater(Bot):
    """A server that is away raises OSError or HTTPException; one that fails raises ServerError.

    After either, the page is still the last good one, so its form can be sent again.
    """

    def __init__(self, link):
        self.connection = HTTPConnection(urlsplit(link).netloc, timeout=120)
        self.cookies = SimpleCookie()
        self.open(link)

    def timed_rating(self):
        """Save the scores and load the next pair. Return the seconds that the server took."""
        scores, before, started = self.scores(), self.address, time.perf_counter()
        self.post(scores)
        assert self.address != before, self.html
        return time.perf_counter() - started

    def send(self, method, address, body=None):
        """One request. The caller reads the response."""
        headers = {"Cookie": "; ".join(f"{k}={v.coded_value}" for k, v in self.cookies.items())}
        if method == "POST":
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        self.connection.request(method, address, body, headers)
        response = self.connection.getresponse()
        for cookie in response.headers.get_all("Set-Cookie", []):
            self.cookies.load(cookie)
        return response

    def _send(self, address, values=None):
        method, body = ("GET", None) if values is None else ("POST", urlencode(values))
        try:
            response = self.send(method, address, body)
            html = response.read().decode()
        except Exception:
            self.connection.close()
            raise
        if response.status >= 500:
            raise ServerError(response.status)
        if location := response.getheader("Location"):
            self.redirected(method)
            self.open(location)
        else:
            self.status, self.html, self.address = response.status, html, address

    def redirected(self, method):
        """After a POST, this is the moment at which the server has acknowledged it."""


class ServerError(OSError):
    pass
