"""A file or a pipe, read in bounded memory, and from its start as often as it takes to tell its form."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import IO

_PIECE = 64 * 1024


class Source:
    """`spool` keeps what has been previewed of a pipe. `on_read` hears the sizes of the last reading."""

    def __init__(self, file: IO[bytes], spool: IO[bytes], on_read: Callable[[int], None]) -> None:
        self._file = file
        self._spool = spool
        self._on_read = on_read
        self._start = file.tell() if file.seekable() else None

    def preview(self) -> Iterator[bytes]:
        """The pieces, each of which ends with its line or sooner."""
        return _without_bom(self._pieces(keep=self._start is None))

    def read(self) -> Iterator[bytes]:
        """The same, for the last time."""
        for piece in _without_bom(self._pieces(keep=False)):
            yield piece
            self._on_read(len(piece))

    def _pieces(self, *, keep: bool) -> Iterator[bytes]:
        if self._start is not None:
            self._file.seek(self._start)
        self._spool.seek(0)
        yield from iter(partial(self._spool.readline, _PIECE), b"")
        for piece in iter(partial(self._file.readline, _PIECE), b""):
            if keep:
                self._spool.write(piece)
            yield piece


def _without_bom(pieces: Iterator[bytes]) -> Iterator[bytes]:
    yield next(pieces, b"").removeprefix(BOM_UTF8)
    yield from pieces


def numbered_lines(pieces: Iterable[bytes], limit: int) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank. Of one that is past the limit, only a little more than that is kept."""
    number, unfinished = 1, bytearray()
    for piece in pieces:
        has_end = piece.endswith(b"\n")
        if unfinished or not has_end:
            if len(unfinished) <= limit:
                unfinished += piece
            if not has_end:
                continue
            piece, unfinished = bytes(unfinished), bytearray()
        if not piece.isspace():
            yield number, piece
        number += 1
    if unfinished.strip():
        yield number, bytes(unfinished)
