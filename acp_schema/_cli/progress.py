"""A progress bar on standard error, if that is a terminal and the file takes a while."""

import os
import sys
from time import monotonic
from typing import BinaryIO, Self

_PATIENCE = 0.25
_BYTES_BETWEEN_LOOKS = 256 * 1024
_WIDTH = 30


class Progress:
    def __init__(self, file: BinaryIO) -> None:
        # A pipe has no size, and so gets no bar.
        self._size = os.fstat(file.fileno()).st_size if sys.stderr.isatty() else 0
        self._done = self._next_look = 0
        self._due = monotonic() + _PATIENCE
        self._shown = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.hide()

    def advance(self, size: int) -> None:
        self._done += size
        if self._size and self._done >= self._next_look:
            self._next_look = self._done + _BYTES_BETWEEN_LOOKS
            if monotonic() >= self._due:
                share = min(self._done / self._size, 1)
                self._shown = f"[{'#' * int(share * _WIDTH):{_WIDTH}}] {share:4.0%}"
                print(f"\r{self._shown}", end="", file=sys.stderr, flush=True)

    def hide(self) -> None:
        if self._shown:
            print(f"\r{' ' * len(self._shown)}\r", end="", file=sys.stderr, flush=True)
            self._shown = ""
