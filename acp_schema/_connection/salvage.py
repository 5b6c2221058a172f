"""Finds out what a line was meant to be when it cannot be parsed, so that nobody waits for it in vain."""

import re
from contextlib import suppress
from typing import Any

from acp_schema._faults import Fault
from acp_schema._json.nesting import Nesting
from acp_schema._json.reading import parse

REACH = 1024
"""How much of each end of a line is looked at."""

_PAYLOAD = rb'"(?:params|result|error)"'
_MEMBER = rb'\s*+(?!%b)"\w++"\s*+:\s*+(?:"(?:[^"\\]|\\.)*+"|[\w.+-]++)\s*+' % _PAYLOAD
# The plain members ahead of the payload, and those behind it.
_LEADING = rb"\s*+\{((?:%b,)*+)\s*+(%b)" % (_MEMBER, _PAYLOAD)
_TRAILING = rb"((?:,%b)++)\}\s*+\Z" % _MEMBER
# ECMA-48: a control sequence, a string such as a window's title, or any other escape sequence.
_ESCAPE_CODES = (
    rb"(?:\s*+\x1b(?:\[[0-?]*+[ -/]*+[@-~]|[]PX^_][^\x07\x1b]*+(?:\x07|\x1b\\)|(?![][PX^_{])[ -/]*+[0-~]))++"
)


def escape_codes_ahead(line: bytes) -> bytes:
    """The terminal escape codes that a line starts with, as a shell's start-up files leave them."""
    found = re.match(_ESCAPE_CODES, line) if 0x1B in line else None
    return found[0] if found else b""


class Salvage:
    """Reads the envelope at the two ends of a line. It takes the line in pieces, and keeps only those."""

    def __init__(self, head: bytes) -> None:
        self.head = head
        self._codes = len(escape_codes_ahead(head))
        leading = re.match(_LEADING, head[self._codes :])
        self._leading = _parsed(b"{%b%b:null}" % leading.groups()) if leading else {}
        self._nesting = Nesting()
        self._tail = b""

    @property
    def needs_the_end(self) -> bool:
        """Whether this may be an answer, and only its end can give the id or tell it from a log record."""
        keys = self._leading.keys()
        return bool(keys) and keys.isdisjoint(("method", "params")) and not keys >= {"id", "jsonrpc"}

    def feed(self, piece: bytes | bytearray) -> None:
        """Take the next piece of the line. The first starts with the head."""
        if self._leading:
            self._nesting.feed(piece if self._tail else piece[self._codes :])
            self._tail = (self._tail + piece[-REACH:])[-REACH:]

    def envelope(self) -> dict[str, Any]:
        """As much of the envelope as could be read. The payload is `None`."""
        # A line that was cut short may end in an inner object, whose `id` is not the message's.
        trailing = re.search(_TRAILING, self._tail) if self._nesting.is_whole else None
        return (_parsed(b"{%b}" % trailing[1][1:]) if trailing else {}) | self._leading


def _parsed(members: bytes) -> dict[str, Any]:
    with suppress(Fault):
        found: dict[str, Any] = parse(members)[0]
        return found
    return {}
