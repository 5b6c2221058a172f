"""Finds out what a line was meant to be when it cannot be parsed, so that nobody waits for it in vain."""

import re
from contextlib import suppress
from typing import Any

import orjson

REACH = 1024
_MEMBER = rb'\s*+"\w++"\s*+:\s*+(?:"(?:[^"\\]|\\.)*+"|[\w.+-]++)\s*+'
# The plain members ahead of the payload, and those behind it.
_LEADING = rb'\s*+\{((?:%b,)*+)\s*+"(params|result|error)"' % _MEMBER
_TRAILING = rb"((?:,%b)++)\}\s*+\Z" % _MEMBER


def hides_an_answers_id(head: bytes) -> bool:
    """Whether a line that starts like this is an answer whose id can only be at its end."""
    envelope = salvage_envelope(head, is_whole=False)
    return bool(envelope) and envelope.keys().isdisjoint(("id", "method", "params"))


def salvage_envelope(line: bytes, *, is_whole: bool) -> dict[str, Any]:
    """As much of the envelope as can be read at the two ends of the line. The payload is `None`."""
    leading = re.match(_LEADING, line[:REACH])
    if leading:
        envelope = b'{%b"%b":null' % leading.groups()
        # A line that was cut short may end in an inner object, whose `id` is not the message's.
        trailing = re.search(_TRAILING, line[-REACH:]) if is_whole else None
        with suppress(orjson.JSONDecodeError):
            found: dict[str, Any] = orjson.loads(envelope + (trailing[1] if trailing else b"") + b"}")
            return found
    return {}
