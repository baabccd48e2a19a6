"""The bytes of a saved table as text, with one kind of line ending."""

import re

import charset_normalizer

from ..errors import InputError

_DOCUMENT = re.compile(r'(?i)\s*(%PDF|{\\rtf|<(!doctype|html|\?xml|table)|[\[{]\s*["\[{])')
_NOT_TEXT = "It is not a workbook, and not text in {}. Save the table as “CSV UTF-8”."


def encoding_of(content: bytes) -> str:
    # Judged on one character, so the first encoding that fits every byte wins. Left to judge
    # more, the library takes UTF-8 with a few symbols (µm, °C) for cp1252.
    match = charset_normalizer.from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=10,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(_NOT_TEXT.format("UTF-8, Windows-1252 or UTF-16 with a byte-order mark"))
    if _DOCUMENT.match(str(match)):
        raise InputError("It is a PDF, rich text, a web page, XML or JSON. Save the table as CSV.")
    return match.encoding


def decode(content: bytes | memoryview, encoding: str | None = None) -> str:
    encoding = encoding or encoding_of(bytes(content))
    try:
        text = str(content, encoding)
    except UnicodeError:
        raise InputError(_NOT_TEXT.format(encoding)) from None
    if "\0" in text:
        raise InputError(_NOT_TEXT.format(encoding))
    for ending in ("\r\n", "\r\n", "\r"):  # twice, since some programs write \r\r\n
        text = text.replace(ending, "\n") if "\r" in text else text
    return text.lstrip("\ufeff").rstrip("\x1a")
