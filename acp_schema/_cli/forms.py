"""Tells the form of a log from its start, and reads its messages in that form."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import BytesIO
from itertools import chain
from typing import NamedTuple

from acp_schema._cli import recording
from acp_schema._cli.source import Source, numbered_lines
from acp_schema._cli.unwrapping import COMMENT_MARKS, Found, Kind, Unwrapper, is_json
from acp_schema._connection.lines import DEFAULT_LINE_LIMIT, as_line, content_of
from acp_schema._faults import quote
from acp_schema._json.positions import BrokenDocument, Item, items_of, members_of

BARE_LINES = "bare lines"

# Enough of any line to tell whether it is past the limit, which counts neither a BOM nor the ending.
_LONGEST_LINE = DEFAULT_LINE_LIMIT + 16
_LONGEST_RECORD = 2 * DEFAULT_LINE_LIMIT
"""Quoting a message may double it."""
_GLIMPSE = 64 * 1024
"""Of the first line, which may be a whole document."""
_SAMPLE = 50
_BARE_WEIGHT = 4
"""An agent that logs to its output may echo each message more than once, and that must stay a fault."""
_DEEPEST_LIST = 3


class Entry(NamedTuple):
    line: int
    text: bytes
    sender: str | None = None


class NoMessage(Exception):
    """The file holds none. The argument is the cause."""


class Log:
    """Raises `NoMessage`. Reading `entries` may raise `BrokenDocument`."""

    def __init__(self, source: Source) -> None:
        self.skipped = 0
        self._source = source
        self._unwrapper = Unwrapper()
        self.form, self.entries = self._open()

    def _open(self) -> tuple[str, Iterator[Entry]]:
        lines = numbered_lines(_without_comments(self._source.preview()), _GLIMPSE)
        _, first = next(lines, (0, b""))
        if recording.starts_log(first):
            return "a log of acp-schema record", self._recorded()
        if _may_start_document(first, lines) and (kind := self._kind_of_items()):
            return f"a JSON document of {kind} messages", self._items()
        kind = self._kind_of_lines()
        if kind == "bare":
            return BARE_LINES, (Entry(*line) for line in numbered_lines(self._source.read(), _LONGEST_LINE))
        lines = numbered_lines(self._source.read(), _LONGEST_RECORD)
        return f"{kind} messages", chain.from_iterable(self._in_line(*line) for line in lines)

    def _kind_of_lines(self) -> Kind:
        votes: Counter[Kind] = Counter()
        is_text, has_broken, example = True, False, ""
        for number, line in numbered_lines(self._source.preview(), _LONGEST_RECORD):
            found = self._unwrapper.messages_in(content_of(line))
            votes.update(each.kind for each in found if each.is_sure)
            if votes.total() >= _SAMPLE or (votes.keys() == {"bare"} and line.startswith(b"{")):
                break
            example = example or f"line {number} is {quote(content_of(line))}"
            has_broken = has_broken or bool(found)
            is_text = is_text and _is_text(line)
        if votes:
            bare = votes.pop("bare", 0)
            return "bare" if bare * _BARE_WEIGHT >= votes.total() else votes.most_common(1)[0][0]
        if not example:
            raise NoMessage("it is empty")
        if not is_text:
            raise NoMessage("it is not UTF-8 text; if it is UTF-16 or compressed, convert it first")
        if not has_broken:
            raise NoMessage(f"it holds no JSON-RPC message; {example}")
        return "bare"

    def _kind_of_items(self) -> Kind | None:
        votes: Counter[Kind] = Counter()
        with suppress(BrokenDocument):
            for item in items_of(_without_comments(self._source.preview()), _LONGEST_RECORD):
                if is_json(item.text):
                    votes.update(found.kind for _, found in self._in_item(item) if found.is_sure)
                if votes.total() >= _SAMPLE:
                    break
        return votes.most_common(1)[0][0] if votes else None

    def _in_line(self, number: int, line: bytes) -> list[Entry]:
        found = self._unwrapper.messages_in(content_of(line))
        self.skipped += not found
        return [Entry(number, each.text, each.sender) for each in found]

    def _recorded(self) -> Iterator[Entry]:
        lines = numbered_lines(self._source.read(), _LONGEST_RECORD)
        for number, text, sender in recording.lines_in(lines, _LONGEST_LINE):
            yield from [Entry(number, text, sender)] if sender else self._in_line(number, text)

    def _items(self) -> Iterator[Entry]:
        """The items of a list that has no message, such as a command's arguments, are no records."""
        current, has_messages, empty = 0, False, 0
        for item in items_of(_without_comments(self._source.read()), _LONGEST_RECORD):
            if item.list_number != current:
                current, has_messages, empty = item.list_number, False, 0
            found = self._in_item(item)
            has_messages, empty = has_messages or bool(found), empty + (not found)
            if has_messages:
                self.skipped, empty = self.skipped + empty, 0
            yield from (Entry(line, as_line(each.text), each.sender) for line, each in found)

    def _in_item(self, item: Item, room: int = _DEEPEST_LIST) -> list[tuple[int, Found]]:
        """An item that is no record may have lists of them, as when a document has several sessions."""
        found = [] if item.text.startswith(b"[") else self._unwrapper.messages_in(item.text)
        placed, line, offset = [], item.line, 0
        for each in found:
            line, offset = line + item.text.count(b"\n", offset, each.offset), each.offset
            placed.append((line, each))
        if not found and room and b"jsonrpc" in item.text:
            with suppress(BrokenDocument):  # The same break is found in the document as a whole.
                for inner in items_of(BytesIO(item.text), _LONGEST_RECORD, item.line):
                    placed += self._in_item(inner, room - 1)
        return placed


def _may_start_document(first: bytes, others: Iterable[object]) -> bool:
    """Whether the first line opens a bracket that is no message's, and leaves it open or is the only line."""
    first = first.lstrip()
    if not first.startswith((b"[", b"{")) or (first.startswith(b"{") and "jsonrpc" in members_of(first)):
        return False
    try:
        for _ in items_of([first], 0):
            pass
    except BrokenDocument as broken:
        return broken.is_open
    return not any(others)


def _without_comments(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Blanks the lines of comment, with which no line of JSON can be confused."""
    starts_line, is_comment = True, False
    for piece in pieces:
        if starts_line:
            is_comment = piece.lstrip().startswith(COMMENT_MARKS)
        starts_line = piece.endswith(b"\n")
        yield b"\n" * starts_line if is_comment else piece


def _is_text(line: bytes) -> bool:
    try:
        return "\0" not in line.decode()
    except UnicodeDecodeError:
        return len(line) > _LONGEST_RECORD  # It was cut, perhaps within a character.
