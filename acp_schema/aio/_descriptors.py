"""A link over two file descriptors.

The event loop watches what it can. A thread stands in for a file, for a terminal's output, and on Windows.
"""

import asyncio
import os
import select
import stat
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from acp_schema.aio._link import ConnectionClosed, Receiver

_READ_SIZE = 64 * 1024
_STANDARD_ERROR = 2


def _tell(loop: asyncio.AbstractEventLoop, callback: Callable[..., object], *arguments: Any) -> None:
    with suppress(RuntimeError):  # The loop has closed.
        loop.call_soon_threadsafe(callback, *arguments)


class _Reader:
    """Passes on each chunk, and `b""` at the end."""

    def __init__(self, descriptor: int, deliver: Callable[[bytes], None]) -> None:
        self._descriptor = descriptor
        self._deliver = deliver
        self._loop = asyncio.get_running_loop()
        self._is_open = True
        self._is_wanted = True
        self._may_read: threading.Event | None = None
        if _may_watch(descriptor):
            self._loop.add_reader(descriptor, self._on_readable)
        else:
            self._may_read = threading.Event()
            self._may_read.set()
            threading.Thread(target=self._read_on_thread, args=(self._may_read,), daemon=True).start()

    def set_reading(self, is_on: bool) -> None:
        self._is_wanted = is_on
        if not self._is_open:
            return
        if self._may_read is not None:
            if is_on:
                self._may_read.set()
        elif is_on:
            self._loop.add_reader(self._descriptor, self._on_readable)
        else:
            self._loop.remove_reader(self._descriptor)

    def close(self) -> None:
        if self._is_open:
            self.set_reading(False)
            self._is_open = False
            if self._may_read is None:
                os.close(self._descriptor)
            else:
                self._may_read.set()  # The thread closes it, since it may be reading.

    def _read(self) -> bytes | None:
        try:
            return os.read(self._descriptor, _READ_SIZE)
        except BlockingIOError:
            return None
        except OSError:  # As when a terminal hangs up.
            return b""

    def _on_readable(self) -> None:
        if (chunk := self._read()) is not None:
            self._pass_on(chunk)

    def _read_on_thread(self, may_read: threading.Event) -> None:
        while may_read.wait() and self._is_open:
            may_read.clear()
            if not self._is_open:  # It closed just now, and that signal has been cleared.
                break
            _tell(self._loop, self._pass_on_from_thread, self._read() or b"")
        os.close(self._descriptor)

    def _pass_on_from_thread(self, chunk: bytes) -> None:
        if self._is_open:
            self._pass_on(chunk)
            self.set_reading(self._is_wanted)

    def _pass_on(self, chunk: bytes) -> None:
        if not chunk:
            self.close()
        self._deliver(chunk)


class _LoopWriter:
    def __init__(
        self, descriptor: int, on_written: Callable[[], None], on_broken: Callable[[], None]
    ) -> None:
        self._descriptor = descriptor
        self._on_written = on_written
        self._on_broken = on_broken
        self._loop = asyncio.get_running_loop()
        self._backlog = bytearray()
        self._was_blocking = os.get_blocking(descriptor)
        os.set_blocking(descriptor, False)

    def write(self, data: bytes) -> bool:
        if self._backlog:
            self._backlog += data
            return False
        count = self._write(data)
        if count is not None and count < len(data):
            self._backlog += memoryview(data)[count:]
            self._loop.add_writer(self._descriptor, self._on_writable)
        return count == len(data)

    def close(self) -> None:
        self._loop.remove_writer(self._descriptor)
        os.set_blocking(self._descriptor, self._was_blocking)
        os.close(self._descriptor)

    def _write(self, data: bytes | bytearray) -> int | None:
        try:
            return os.write(self._descriptor, data)
        except BlockingIOError:
            return 0
        except OSError:
            self._loop.call_soon(self._on_broken)
            return None

    def _on_writable(self) -> None:
        count = self._write(self._backlog)
        del self._backlog[:count]
        if not self._backlog:
            self._loop.remove_writer(self._descriptor)
            if count is not None:
                self._on_written()


class _ThreadWriter:
    def __init__(
        self, descriptor: int, on_written: Callable[[], None], on_broken: Callable[[], None]
    ) -> None:
        self._on_written = on_written
        self._loop = asyncio.get_running_loop()
        self._queue: SimpleQueue[bytes | None] = SimpleQueue()
        self._unwritten = 0
        threading.Thread(target=self._run, args=(descriptor, on_broken), daemon=True).start()

    def write(self, data: bytes) -> bool:
        self._unwritten += 1
        self._queue.put(data)
        return False

    def close(self) -> None:
        self._queue.put(None)

    def _run(self, descriptor: int, on_broken: Callable[[], None]) -> None:
        try:
            for data in iter(self._queue.get, None):
                rest = memoryview(data)
                while rest:
                    try:
                        rest = rest[os.write(descriptor, rest) :]
                    except BlockingIOError:  # Another program has left the terminal that way.
                        select.select([], [descriptor], [])
                _tell(self._loop, self._count_down)
        except OSError:
            _tell(self._loop, on_broken)
        finally:
            os.close(descriptor)

    def _count_down(self) -> None:
        self._unwritten -= 1
        if not self._unwritten:
            self._on_written()


def is_standard_error(descriptor: int) -> bool:
    with suppress(OSError):  # It is closed.
        # On Windows all pipes look alike.
        return os.name == "posix" and os.path.sameopenfile(descriptor, _STANDARD_ERROR)
    return False


def _is_pipe_or_socket(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


def _may_watch(descriptor: int) -> bool:
    """Some systems let the loop watch a file, and then never report its end."""
    return os.name == "posix" and (_is_pipe_or_socket(descriptor) or os.isatty(descriptor))


def _may_stop_blocking(descriptor: int) -> bool:
    """The mode belongs to all who share the descriptor, and others expect their standard error to block."""
    return os.name == "posix" and _is_pipe_or_socket(descriptor) and not is_standard_error(descriptor)


class DescriptorLink:
    """Once it has started, it owns the descriptors."""

    def __init__(self, open_descriptors: Callable[[], tuple[int, int]]) -> None:
        """The function gives the one to read and the one to write. It is called on starting."""
        self._open_descriptors = open_descriptors
        self._reader: _Reader | None = None
        self._writer: _LoopWriter | _ThreadWriter | None = None

    def start(self, receiver: Receiver) -> None:
        self._receiver = receiver
        source, sink = self._open_descriptors()
        self._reader = _Reader(source, self.on_chunk)
        writer = _LoopWriter if _may_stop_blocking(sink) else _ThreadWriter
        self._writer = writer(sink, receiver.on_written, self.on_broken)

    def on_chunk(self, chunk: bytes) -> None:
        if chunk:
            self._receiver.receive(chunk)
        else:
            self._receiver.end_input(ConnectionClosed("the peer has closed the connection"))

    def on_broken(self) -> None:
        self._receiver.end_output(ConnectionClosed("the peer has stopped reading"))

    def write(self, lines: list[bytes]) -> bool:
        return self._writer is None or self._writer.write(b"".join(lines))

    def set_reading(self, is_on: bool) -> None:
        if self._reader is not None:
            self._reader.set_reading(is_on)

    def close_output(self) -> None:
        writer, self._writer = self._writer, None
        if writer is not None:
            writer.close()

    def close_input(self) -> None:
        if self._reader is not None:
            self._reader.close()

    async def close(self) -> None:
        self.close_output()
        self.close_input()
