"""The file that `record` writes. No failure here is a reason to end the conversation."""

import errno
import os
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from io import FileIO
from itertools import count
from threading import Lock
from time import monotonic

from acp_schema._cli.recording import record_of

_MOST_HELD = 1024 * 1024
"""Of an unfinished line. With more than this, what there is of it is written."""


class Logbook:
    """Takes both sides' bytes, from any thread. Each whole line is with the system when `add` returns."""

    def __init__(self, wanted: str, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self._lock = Lock()
        self._held: defaultdict[str, bytearray] = defaultdict(bytearray)
        self._last_heard: dict[str, float] = {}
        self._size = 0
        self._file: FileIO | None = None
        try:
            self._file = _create(os.path.expanduser(wanted))
        except OSError as error:
            tell(f"cannot create {wanted!a}: {error.strerror}; going on without a log")
        else:
            tell(f"recording to {os.path.abspath(self._file.name)!a}")

    def add(self, sender: str, chunk: bytes) -> None:
        with self._lock:
            if self._file is None:
                return
            held, records = self._held[sender], []
            *ends, rest = chunk.split(b"\n")
            for end in ends:
                records.append(record_of(sender, held + end, is_finished=True))
                held.clear()
            self._write(b"".join(records))
            held += rest
            self._last_heard[sender] = monotonic()
            if len(held) > _MOST_HELD:
                self._write_unfinished(sender)

    def flush(self, patience: float) -> None:
        """Write the unfinished lines that have not grown for so many seconds."""
        with self._lock:
            for sender, held in self._held.items():
                if held and monotonic() - self._last_heard[sender] >= patience:
                    self._write_unfinished(sender)

    def close(self) -> None:
        self.flush(0)
        with self._lock:
            self._stop()

    def _write_unfinished(self, sender: str) -> None:
        self._write(record_of(sender, self._held[sender], is_finished=False))
        self._held[sender].clear()

    def _write(self, records: bytes) -> None:
        if self._file is None:
            return
        written = 0
        try:
            while written < len(records):
                written += self._file.write(records[written:])
            self._size += written
        except OSError as error:
            with suppress(OSError):  # Half a record would read as a fault of the sender's.
                self._file.truncate(self._size + records.rfind(b"\n", 0, written) + 1)
            self._tell(f"cannot write {self._file.name!a}: {error.strerror}; going on without a log")
            self._stop()

    def _stop(self) -> None:
        if self._file is not None:
            with suppress(OSError):
                self._file.close()
            self._file = None


def _create(wanted: str) -> FileIO:
    """The first of `a.log`, `a.1.log`, `a.2.log` and so on that is free, for its owner alone."""
    if os.path.exists(wanted) and not os.path.isfile(wanted):
        raise OSError(errno.EEXIST, "it is not a regular file")
    stem, suffix = os.path.splitext(wanted)
    names = (f"{stem}.{number}{suffix}" if number else wanted for number in count())
    while True:
        with suppress(FileExistsError):
            return FileIO(next(names), "x", opener=lambda name, flags: os.open(name, flags, 0o600))
