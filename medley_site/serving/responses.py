"""A whole response as bytes, to give it again later or from another process."""

import json
import zlib

from django.http import HttpResponse, HttpResponseBase, HttpResponseRedirect


def packed(response: HttpResponseBase) -> bytes:
    cookies = [cookie.OutputString() for cookie in response.cookies.values()]
    head = json.dumps([response.status_code, dict(response.items()), cookies])
    return zlib.compress(head.encode() + b"\n" + b"".join(response))


def unpacked(stored: bytes) -> HttpResponse:
    head, _, content = zlib.decompress(stored).partition(b"\n")
    status, headers, cookies = json.loads(head)
    if address := headers.get("Location"):
        response: HttpResponse = HttpResponseRedirect(address, status=status, headers=headers)
    else:
        response = HttpResponse(content, status=status, headers=headers)
    for cookie in cookies:
        response.cookies.load(cookie)
    return response
