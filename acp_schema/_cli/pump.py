"""Copies one direction of a conversation, as its bytes come."""

import os
from collections.abc import Callable
from contextlib import suppress
from select import select
from threading import Thread

_CHUNK = 64 * 1024


class Pump(Thread):
    """A thread, since the descriptors are shared with other processes, which expect them to block.

    `on_chunk` comes before the copy, so that a log never has an answer ahead of its request.
    """

    def __init__(self, source: int, sink: int, on_chunk: Callable[[bytes], None]) -> None:
        super().__init__(daemon=True)
        self.copied = 0
        self.is_reading = False
        self._source = source
        self._sink = sink
        self._on_chunk = on_chunk

    def run(self) -> None:
        with suppress(OSError):
            while chunk := self._read():
                self._on_chunk(chunk)
                self._write(memoryview(chunk))
                self.copied += len(chunk)
        # Whichever end has gone, the other finds out as it would have without us.
        with open(os.devnull, "r+b") as nothing:
            os.dup2(nothing.fileno(), self._sink)
            os.dup2(nothing.fileno(), self._source)

    def _read(self) -> bytes:
        self.is_reading = True
        while True:
            try:
                chunk = os.read(self._source, _CHUNK)
            except BlockingIOError:
                select([self._source], [], [])
            else:
                self.is_reading = False
                return chunk

    def _write(self, rest: memoryview) -> None:
        while rest:
            try:
                rest = rest[os.write(self._sink, rest) :]
            except BlockingIOError:
                select([], [self._sink], [])
