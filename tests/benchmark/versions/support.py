"""The fake server's replies to anchoring, and commands run in the test's database."""

import io

from django.core.management import call_command

from benchmark.claims import scripted

VIGNETTES = """id,domain,vignette,correct_answer
OVEN,baking,"Loaves have been dense since November, when the kitchen turned cold and the flour changed.",The dough is under-proofed
WIFI,networks,"Video calls drop every noon. A backup starts at twelve, and the router stands beside a microwave.",
BIKE,repairs,"A bicycle clicks once for each turn of the pedals, but only under load and never when coasting.",
"""  # noqa: E501


def role_of(request):
    marks = {"drafter": '{"claims":', "panel": '"stance"', "verifier": '{"verdicts":'}
    return next((role for role, mark in marks.items() if mark in request.prompt), None)


def anchoring_reply(request):
    scripts = {"drafter": scripted.draft, "panel": scripted.rate, "verifier": scripted.verify}
    role = role_of(request)
    return scripts[role](request.model, request.prompt) if role else None


def command(*args):
    out = io.StringIO()
    call_command(*map(str, args), stdout=out, stderr=io.StringIO())
    return out.getvalue()
