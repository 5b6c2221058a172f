"""Finds the messages in one record of a log: under keys, in quotes and behind prefixes.

A message is known by its `jsonrpc`. A broken one may have lost that, so it is known by standing where the
log's other messages do. Each is cut out as text, which leaves all judging to the checker.
"""

import re
from typing import Literal, NamedTuple, TypeAlias

from acp_schema._cli import directions
from acp_schema._cli.directions import UNKNOWN, Direction
from acp_schema._connection.lines import as_line
from acp_schema._connection.salvage import escape_codes_ahead
from acp_schema._faults import Fault
from acp_schema._json.limits import PastLimit
from acp_schema._json.positions import members_of, string_in
from acp_schema._json.reading import parse

Kind: TypeAlias = Literal["bare", "wrapped", "quoted", "prefixed"]
_Place: TypeAlias = tuple[str | None, ...]
"""The keys that lead to a value. `None` stands for a prefix."""

COMMENT_MARKS = (b"#", b"//", b"```")

_ENVELOPE = frozenset(("id", "method", "params", "result", "error"))
_OBJECT_START = re.compile(rb'\{\s*+"')
_PAYLOAD_START = re.compile(rb'\{\s*+"|"\{\\"|\[\s*+\{\s*+"')
_DEEPEST = 5
_LONGEST_PREFIX = 1000
_MOST_REMEMBERED = 64


class Found(NamedTuple):
    text: bytes
    sender: str | None = None
    is_sure: bool = False
    """Whether it has `jsonrpc`, and so tells the form of the log."""
    kind: Kind = "bare"
    offset: int = 0


class Unwrapper:
    """Serves one log, and learns where that keeps its messages."""

    def __init__(self) -> None:
        self._places: set[_Place] = set()
        self._ways: set[_Place] = set()
        """The places, and all that lead to one."""
        self._prefixes: dict[bytes, tuple[re.Pattern[bytes], str | None]] = {}

    def messages_in(self, record: bytes) -> list[Found]:
        return self._in_text(record.strip(), (), UNKNOWN)

    def _in_text(self, text: bytes, place: _Place, direction: Direction) -> list[Found]:
        if len(place) > _DEEPEST or direction.is_stderr:
            return []
        if text.startswith(b"{"):
            found = self._in_object(text, place, direction)
        elif (string := string_in(text)) is not None:
            inner = self._in_text(as_line(string).strip(), place, direction)
            return [_within(each, "quoted")._replace(offset=0) for each in inner]
        elif text.startswith(COMMENT_MARKS):
            found = []
        else:
            found = self._behind_prefix(text, place, direction)
        if found or place not in self._places or text in (b"", b"null"):
            return found
        is_broken = text.startswith((b"{", b'"')) and not is_json(text)
        return [Found(text, direction.sender)] if is_broken or direction.was_sent else []

    def _in_object(self, text: bytes, place: _Place, direction: Direction) -> list[Found]:
        if text.startswith(b'{"jsonrpc"') or "jsonrpc" in (members := members_of(text)):
            if place and len(self._places) < _MOST_REMEMBERED:
                self._places.add(place)
                self._ways.update(place[: end + 1] for end in range(len(place)))
            return [Found(text, direction.sender, is_sure=True)]
        said = directions.of_wrapper(members)
        found = [
            _within(each, "wrapped", offset)
            for key, (offset, value) in members.items()
            if b"jsonrpc" in value or (*place, key) in self._ways
            for each in self._in_text(value, (*place, key), direction if said == UNKNOWN else said)
        ]
        if found:
            if not is_json(text) and all(is_json(each.text) for each in found):
                return [found[0]._replace(text=text, offset=0)]  # It is the wrapper that is broken.
            return _distinct(found)
        is_envelope = _ENVELOPE.issuperset(members) and not members.keys().isdisjoint(("id", "method"))
        if place in self._places:
            is_message = is_envelope or not members.keys().isdisjoint(("method", "params", "result"))
        else:
            is_message = is_envelope and not place
        may_have_held_one = b"jsonrpc" in text or (not place and _OBJECT_START.match(text))
        return (
            [Found(text, direction.sender)] if is_message or (may_have_held_one and not is_json(text)) else []
        )

    def _behind_prefix(self, text: bytes, place: _Place, direction: Direction) -> list[Found]:
        payload = _PAYLOAD_START.search(text, 0, _LONGEST_PREFIX)
        start = payload.start() if payload else text.find(b"{", 0, _LONGEST_PREFIX)
        prefix = text[: max(start, 0)]
        said = directions.of_prefix(prefix.removeprefix(escape_codes_ahead(prefix)))
        may_be_message = payload or b"jsonrpc" in text or (said and said.was_sent)
        if said is not None and may_be_message and not is_json(text):
            # Prose has words such as "in" too. Only a prefix that has led a message says that more was sent.
            inner = direction if said == UNKNOWN else said._replace(was_sent=False)
            found = self._in_text(text[start:], (*place, None), inner)
            if said.was_sent and any(each.is_sure for each in found):
                self._remember(prefix, said.sender)
            if found or said.is_stderr:
                return [each._replace(kind="prefixed") for each in found]
        for pattern, sender in self._prefixes.values():
            if known := pattern.match(text):
                return [Found(text[known.end() :], sender, kind="prefixed")]
        if b'"jsonrpc"' in text and (not place or place in self._places):
            return [Found(text, direction.sender, is_sure=start > 0)]
        return []

    def _remember(self, prefix: bytes, sender: str | None) -> None:
        """Whatever follows a prefix like this one, but for its digits, was sent."""
        pattern = re.sub(rb"\d+", rb"\\d++", re.escape(prefix))
        if pattern not in self._prefixes and len(self._prefixes) < _MOST_REMEMBERED:
            self._prefixes[pattern] = re.compile(pattern), sender


def is_json(text: bytes) -> bool:
    try:
        parse(text)
    except Fault as fault:
        return isinstance(fault, PastLimit)
    return True


def _within(found: Found, kind: Kind, offset: int = 0) -> Found:
    return found._replace(kind=kind if found.kind == "bare" else found.kind, offset=found.offset + offset)


def _distinct(found: list[Found]) -> list[Found]:
    """Some logs keep each message twice, as it came and as it was parsed."""
    if len(found) == 2:
        try:
            return found[: 1 if parse(found[0].text)[0] == parse(found[1].text)[0] else 2]
        except Fault:
            pass
    return found
