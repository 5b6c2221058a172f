"""Finds where the parts of JSON text lie, without parsing them. The text need not be valid.

A part that is cut out this way keeps its digits, its escapes and its mistakes.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from acp_schema._faults import Fault
from acp_schema._json.reading import Unreadable, parse

# A string ends with its line at the latest, so that one stray quote does not turn all the rest inside out.
_TOKEN = re.compile(rb'"(?:[^"\\\n]++|\\.)*+(?:"|(\\?)\Z)?|[][{},:]')
_OPENING, _CLOSING = b"[{", b"]}"
_QUOTE, _COMMA, _COLON, _LIST = b'",:['


class Item(NamedTuple):
    line: int
    list_number: int
    text: bytes


class BrokenDocument(Unreadable):
    def __init__(self, line: int, *, is_open: bool) -> None:
        problem = "is not closed" if is_open else "has ended, and what follows is not checked"
        super().__init__(f"the JSON document {problem}")
        self.line = line
        self.is_open = is_open


def string_in(text: bytes) -> str | None:
    """The value, if the text is one JSON string."""
    if text.startswith(b'"'):
        with suppress(Fault):
            value: str = parse(text)[0]
            return value
    return None


def members_of(text: bytes) -> dict[str, tuple[int, bytes]]:
    """The offset and the text of each value in the object that the text starts with."""
    members: dict[str, tuple[int, bytes]] = {}
    depth = start = 0
    key, name = None, b""

    def end_member(end: int) -> None:
        if key is not None:
            value = text[start:end].lstrip()
            members[key] = end - len(value), value.rstrip()

    for token in _TOKEN.finditer(text):
        at = token.start()
        mark = text[at]
        if mark in _OPENING:
            depth += 1
        elif depth > 1:
            depth -= mark in _CLOSING
        elif mark in _CLOSING:
            end_member(at)
            return members
        elif mark == _COMMA:
            end_member(at)
            key = None
        elif key is None and mark == _COLON:
            key, start = string_in(name), at + 1
        elif key is None:
            name = token[0]
    end_member(len(text))
    return members


def items_of(pieces: Iterable[bytes], limit: int, line: int = 1) -> Iterator[Item]:
    """The items of a document's outermost lists, each cut to `limit` bytes.

    A piece has a newline only at its end. Raises `BrokenDocument` if the text stops early or goes on.
    """
    depth = lists = 0
    list_depth = None
    has_ended = False
    item, item_line, last_line = bytearray(), line, line
    open_string = b""

    def extend(part: bytes) -> None:
        nonlocal item_line
        if not item:
            part, item_line = part.lstrip(), line
        item.extend(part[: limit - len(item)])

    def finish() -> Iterator[Item]:
        if item:
            yield Item(item_line, lists, bytes(item).rstrip())
            item.clear()

    for piece in pieces:
        text, start = open_string + piece, len(open_string)
        open_string = b""
        for token in () if has_ended else _TOKEN.finditer(text):
            at = token.start()
            mark = text[at]
            if mark == _QUOTE:
                if token[1] is not None:
                    open_string = b'"' + token[1]
            elif mark in _OPENING:
                depth += 1
                if list_depth is None and mark == _LIST:
                    list_depth, lists, start = depth, lists + 1, at + 1
            elif mark != _COLON:
                if depth == list_depth:
                    extend(text[start:at])
                    yield from finish()
                    start, list_depth = at + 1, depth if mark == _COMMA else None
                depth -= mark != _COMMA
                if depth <= 0:
                    has_ended, start = True, at + 1
                    break
        if has_ended and text[start:].strip():
            raise BrokenDocument(line, is_open=False)
        if list_depth is not None:
            extend(text[start:])
        last_line = line
        line += piece.endswith(b"\n")
    if not has_ended:
        yield from finish()
        raise BrokenDocument(last_line, is_open=True)
