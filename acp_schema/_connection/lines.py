"""Cuts a byte stream into lines, in time and memory that are bounded by the line limit."""

from codecs import BOM_UTF8
from io import BytesIO

from acp_schema._connection.salvage import REACH, Salvage

DEFAULT_LINE_LIMIT = 32 * 1024 * 1024


def content_of(line: bytes) -> bytes:
    return line.removeprefix(BOM_UTF8).removesuffix(b"\n").removesuffix(b"\r")


def as_line(message: bytes | bytearray | memoryview | str) -> bytes:
    """A whole message as one line. A tab is legal in JSON exactly where a newline is."""
    whole = (
        message.encode("utf-8", "backslashreplace")
        if isinstance(message, str)
        else bytes(memoryview(message))
    )
    return whole.removesuffix(b"\n").replace(b"\n", b"\t") + b"\n"


class Lines:
    """A line past the limit comes out as a `Salvage`: at once, or at its end if that has to be seen."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.room = limit
        """The longest chunk that can be taken as a whole line: -1 in the middle of one."""
        self._partial = bytearray()
        self._discarding: Salvage | None = None

    def split(self, chunk: bytes) -> list[bytes | Salvage]:
        """The lines that this chunk completes, each with its newline. An empty chunk ends the stream."""
        # Unlike `bytes.splitlines`, this splits at 0x0A alone, and it is four times as fast as `split`.
        pieces = BytesIO(chunk or b"\n").readlines()
        unfinished = None if pieces[-1].endswith(b"\n") else pieces.pop()
        lines: list[bytes | Salvage] = []
        if pieces and self.room < 0:
            self._extend(pieces.pop(0), lines)
            if not self._discarding:
                lines.append(bytes(self._partial))
            elif self._discarding.needs_the_end:
                lines.append(self._discarding)
            self._partial = bytearray()
            self._discarding = None
        if len(chunk) <= self.limit:
            lines += pieces
        else:
            lines += [self.overlong(piece) or piece for piece in pieces]
        if unfinished:
            self._extend(unfinished, lines)
        self.room = -1 if unfinished else self.limit
        return lines

    def overlong(self, line: bytes | bytearray) -> Salvage | None:
        """A BOM and the line's ending do not count, so that they change nothing."""
        if len(line) <= self.limit:
            return None
        start = len(BOM_UTF8) if line.startswith(BOM_UTF8) else 0
        ending = 2 if line.endswith(b"\r\n") else line.endswith((b"\n", b"\r"))
        if len(line) - start - ending <= self.limit:
            return None
        salvage = Salvage(bytes(line[start : start + min(REACH, self.limit)]))
        if salvage.needs_the_end:
            salvage.feed(line[start:])
        return salvage

    def _extend(self, piece: bytes, lines: list[bytes | Salvage]) -> None:
        if self._discarding:
            if self._discarding.needs_the_end:
                self._discarding.feed(piece)
            return
        self._partial += piece
        if overlong := self.overlong(self._partial):
            if not overlong.needs_the_end:
                lines.append(overlong)
            self._partial = bytearray()
            self._discarding = overlong
