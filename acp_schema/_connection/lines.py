"""Cuts a byte stream into lines, in time and memory that are bounded by the line limit."""

from codecs import BOM_UTF8
from io import BytesIO
from typing import NamedTuple, final

from acp_schema._connection.salvage import REACH, hides_an_answers_id

DEFAULT_LINE_LIMIT = 32 * 1024 * 1024


@final
class Overlong(NamedTuple):
    """A line past the limit. Only its ends are kept, to find out what it was."""

    head: bytes
    tail: bytes
    """Empty unless it is needed. If it is, the line is not reported before it ends."""


def content_of(line: bytes) -> bytes:
    return line.removeprefix(BOM_UTF8).removesuffix(b"\n").removesuffix(b"\r")


class Lines:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.room = limit
        """The longest chunk that can be taken as a whole line: -1 in the middle of one."""
        self._partial = bytearray()
        self._discarding: Overlong | None = None

    def split(self, chunk: bytes) -> list[bytes | Overlong]:
        """The lines that this chunk completes, each with its newline. An empty chunk ends the stream."""
        # Unlike `bytes.splitlines`, this splits at 0x0A alone, and it is four times as fast as `split`.
        pieces = BytesIO(chunk or b"\n").readlines()
        unfinished = None if pieces[-1].endswith(b"\n") else pieces.pop()
        lines: list[bytes | Overlong] = []
        if pieces and self.room < 0:
            self._extend(pieces.pop(0), lines)
            if not self._discarding:
                lines.append(bytes(self._partial))
            elif self._discarding.tail:
                lines.append(self._discarding)
            self._partial = bytearray()
            self._discarding = None
        if len(chunk) <= self.limit:
            lines += pieces
        else:
            lines += [self._overlong(piece) or piece for piece in pieces]
        if unfinished:
            self._extend(unfinished, lines)
        self.room = -1 if unfinished else self.limit
        return lines

    def _extend(self, piece: bytes, lines: list[bytes | Overlong]) -> None:
        if self._discarding:
            head, tail = self._discarding
            self._discarding = Overlong(head, tail and (tail + piece[-REACH:])[-REACH:])
            return
        self._partial += piece
        if overlong := self._overlong(self._partial):
            if not overlong.tail:
                lines.append(overlong)
            self._partial = bytearray()
            self._discarding = overlong

    def _overlong(self, line: bytes | bytearray) -> Overlong | None:
        """A BOM and the line's ending do not count, so that they change nothing."""
        if len(line) <= self.limit:
            return None
        start = len(BOM_UTF8) if line.startswith(BOM_UTF8) else 0
        ending = 2 if line.endswith(b"\r\n") else line.endswith((b"\n", b"\r"))
        if len(line) - start - ending <= self.limit:
            return None
        head = bytes(line[start : start + min(REACH, self.limit)])
        return Overlong(head, bytes(line[-REACH:]) if hides_an_answers_id(head) else b"")
