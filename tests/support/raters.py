"""A rater who reads the real pages and submits the real forms, like a browser without scripts."""

import re
from html.parser import HTMLParser
from urllib.parse import urlsplit

from django.test import Client


class Form(HTMLParser):
    """A page's first POST form: what it would send, and the values of its radio groups."""

    def __init__(self, html):
        super().__init__()
        self.action, self.values, self.radios = None, {}, {}
        self._state = "before"
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "form" and self._state == "before" and attrs.get("method") == "post":
            self._state, self.action = "inside", attrs.get("action")
        elif tag == "input" and self._state == "inside" and "name" in attrs:
            if attrs["type"] == "radio":
                self.radios.setdefault(attrs["name"], []).append(attrs["value"])
            if attrs["type"] == "hidden" or "checked" in attrs:
                self.values[attrs["name"]] = attrs.get("value", "on")

    def handle_endtag(self, tag):
        if tag == "form" and self._state == "inside":
            self._state = "after"


class Bot:
    def __init__(self, link):
        self.client = Client(enforce_csrf_checks=True)
        self.seen = []
        self.open(link)

    def open(self, address):
        parts = urlsplit(address)
        return self._arrive(self.client.get(f"{parts.path}?{parts.query}", follow=True))

    def post(self, data=None, to=None):
        """Submit the page's form with these values added. A value of None is left out."""
        form = self.form
        values = {k: v for k, v in (form.values | (data or {})).items() if v is not None}
        return self._arrive(
            self.client.post(to or form.action or self.address, values, follow=True)
        )

    def _arrive(self, response):
        self.status, self.html = response.status_code, response.content.decode()
        self.address = response.wsgi_request.get_full_path()
        self.seen.append(f"{self.address}\n{response.headers}\n{response.cookies}\n{self.html}")
        return self

    @property
    def form(self):
        return Form(self.html)

    @property
    def heading(self):
        return re.search(r"<h1>(.*?)</h1>", self.html, re.DOTALL)[1]

    @property
    def on_a_pair(self):
        return 'id="sheet"' in self.html

    def begin(self):
        """From the personal link, through consent and instructions."""
        return self.post().post().post()

    def scores(self, choose=None):
        """`choose(name, values)` gives a field's score. Attention checks are passed."""
        choose = choose or (lambda name, values: values[sum(name.encode()) % len(values)])
        scores = {name: choose(name, values) for name, values in self.form.radios.items()}
        if wanted := re.search(r"you are reading, choose (\S+) here", self.html):
            scores |= {name: wanted[1] for name in scores if name.endswith("_check")}
        return scores

    def rate(self, choose=None, **more):
        return self.post(self.scores(choose) | more)

    def rate_all(self, choose=None):
        while self.on_a_pair:
            before = self.address
            assert self.rate(choose).address != before
        return self
