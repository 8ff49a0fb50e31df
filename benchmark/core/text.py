"""Decoding of text files as people save them: any byte-order mark, UTF-16 or a legacy code page."""

import codecs
import io
import re
from typing import IO

from benchmark.core.errors import UserError

_CHUNK = 1 << 20
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_OTHER_SCRIPTS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "cp949", "big5"]


def decode(data: bytes, *, name: str = "The file") -> str:
    """The text of a file, without its byte-order mark."""
    return data.decode(detect_encoding(io.BytesIO(data), name=name))


def detect_encoding(file: IO[bytes], *, name: str = "The file") -> str:
    """An encoding in which all of `file` can be read. Leaves the file at its start."""
    file.seek(0)
    head = file.read(4096)
    declared = next((encoding for mark, encoding in _MARKS if head.startswith(mark)), None)
    encoding = declared or _unmarked_utf16(head) or "utf-8"
    bad = _undecodable_chunk(file, encoding)
    if bad is not None and encoding == "utf-8" and b"\0\0" not in head:
        encoding = _legacy_encoding(bad)
        bad = _undecodable_chunk(file, encoding)
    if bad is not None:
        raise UserError(f"{name} is not text in a known encoding. Save it as UTF-8.")
    file.seek(0)
    return encoding


def _unmarked_utf16(head: bytes) -> str | None:
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) <= len(head) / 4:
        return None
    return "utf-16-be" if even > odd else "utf-16-le"


def _undecodable_chunk(file: IO[bytes], encoding: str) -> bytes | None:
    file.seek(0)
    decoder = codecs.getincrementaldecoder(encoding)()
    while chunk := file.read(_CHUNK):
        try:
            decoder.decode(chunk, final=len(chunk) < _CHUNK)
        except UnicodeError:
            return chunk
    return None


def _legacy_encoding(sample: bytes) -> str:
    """Western text has lone accented letters, which detectors often take for another script."""
    runs = re.findall(rb"[\x80-\xff]+", sample)
    if sum(len(run) for run in runs) <= 1.5 * len(runs):
        return "cp1252"
    from charset_normalizer import from_bytes  # slow to import, rarely needed

    lines = dict.fromkeys(line for line in sample.splitlines()[:-1] if not line.isascii())
    best = from_bytes(b"\n".join(lines) or sample, cp_isolation=_OTHER_SCRIPTS).best()
    return best.encoding if best else "cp1252"
