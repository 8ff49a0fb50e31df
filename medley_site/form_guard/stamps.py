"""The hidden field that says which drawing of which form was sent."""

import re
import secrets
from dataclasses import asdict, dataclass, field

from django.core import signing
from django.utils.html import format_html

from medley_site.form_guard.reading import POSTED_FORM, FormButton, PageForm, read_form

STAMP_FIELD = "form_stamp"
NAMELESS_BUTTON = "form_button"
DELETING = re.compile(r"(Delete|Erase|Remove|Revoke|Withdraw)\b")


@dataclass(frozen=True)
class Stamp:
    page: str
    form: str
    drawn: dict[str, str]  # a fingerprint of each field, where the form edits something stored
    deleting: list[list[str]]  # the name, value and wording of each button that asks first
    secret: str = field(default_factory=lambda: secrets.token_urlsafe(24))

    def signed(self) -> str:
        return signing.dumps(asdict(self), salt=STAMP_FIELD, compress=True)


def read_stamp(signed: str) -> Stamp:
    return Stamp(**signing.loads(signed, salt=STAMP_FIELD))


def with_stamps(html: str, *, page: str, edits: bool, answering: Stamp | None) -> str:
    """`answering` is the stamp of the form, if any, to which this page is the answer."""
    return POSTED_FORM.sub(lambda found: _stamped(found[0], page, edits, answering), html)


def _stamped(html: str, page: str, edits: bool, answering: Stamp | None) -> str:
    form = read_form(html)
    if STAMP_FIELD in form.hidden:
        return html
    drawn, unsaved = form.fingerprints if edits else {}, False
    if answering and answering.form == form.identity:
        drawn, unsaved = answering.drawn, True  # it shows what was typed, and not what is stored
    deleting = []
    for button in _deleting_buttons(form):
        name, value = button.choice
        if not name:
            html = html.replace(button.tag, f'{button.tag[:-1]} name="{NAMELESS_BUTTON}">')
        deleting.append([name or NAMELESS_BUTTON, value, _wording(button)])
    hidden = format_html(
        '<input type="hidden" name="{}" value="{}" data-form="{}" autocomplete="off"{}>',
        STAMP_FIELD,
        Stamp(page, form.identity, drawn, deleting).signed(),
        form.identity,
        " data-unsaved" if unsaved else "",
    )
    return f"{html.removesuffix('</form>')}{hidden}</form>"


def _deleting_buttons(form: PageForm) -> list[FormButton]:
    if "sure" in {*form.values, *(button.choice[0] for button in form.buttons)}:
        return []  # the form itself is the question
    return [button for button in form.buttons if _deletes(button)]


def _deletes(button: FormButton) -> bool:
    if "data-no-question" in button.attributes:
        return False
    return "data-question" in button.attributes or bool(DELETING.match(button.text))


def _wording(button: FormButton) -> str:
    text = button.attributes.get("aria-label") or button.text
    return text if " " in text else f"{text} {button.choice[1]}".strip()
