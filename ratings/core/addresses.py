"""Reading e-mail addresses as people paste them."""

import re
from dataclasses import dataclass

from benchmark.core.errors import UserError

_EMAIL = re.compile(r"[\w.+'%-]+@[\w-]+(?:\.[\w-]+)+")
_AROUND_A_NAME = " \t,;<>()\"'"


@dataclass(frozen=True)
class Address:
    name: str
    email: str


def read_addresses(text: str) -> list[Address]:
    """From a mail client's list or a spreadsheet's columns. A repeated address counts once."""
    found: dict[str, Address] = {}
    for number, line in enumerate(text.replace("mailto:", "").splitlines(), start=1):
        emails = [email.strip("'").lower() for email in _EMAIL.findall(line)]
        between = _EMAIL.split(line)
        if line.strip(_AROUND_A_NAME) and (not emails or "@" in "".join(between)):
            raise UserError(f"Line {number} has something that is no e-mail address: {line[:80]}")
        for email, before in zip(emails, between, strict=False):
            name = before.strip(_AROUND_A_NAME)
            if len(emails) == 1 and not name:
                name = between[-1].strip(_AROUND_A_NAME)
            found.setdefault(email, Address(" ".join(name.split())[:200], email))
    return list(found.values())
