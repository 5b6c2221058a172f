"""An agent as a child process."""

import asyncio
import os
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import IO, Any, Unpack

from acp_schema._codec.codec import Codec
from acp_schema._errors import UsageError
from acp_schema._faults import quote
from acp_schema.aio._descriptors import DescriptorLink
from acp_schema.aio._endpoint import Endpoint, Options
from acp_schema.aio._handlers import Handlers
from acp_schema.aio._link import ConnectionClosed, logger
from acp_schema.aio._peer import Peer

_MOMENT = 0.1
"""How long the output of an agent that has gone may be silent before we stop reading it."""
_MOST_MOMENTS = 10
_TIME_FOR_STATUS = 0.5
"""An agent that fails may close its pipes first, and exit only when its runtime has wound down."""
_TIME_TO_EXIT = 1.0
"""Beyond the grace period, which an agent of ours spends on its last answers."""
_LAST_WORDS = 500


@asynccontextmanager
async def spawn(
    command: Sequence[str | os.PathLike[str]],
    handlers: Handlers,
    codec: Codec | Sequence[Codec],
    *,
    env: Mapping[str, str] | None = None,
    cwd: str | os.PathLike[str] | None = None,
    stderr: int | IO[Any] | None = None,
    **options: Unpack[Options],
) -> AsyncIterator[Peer]:
    """Start an agent, and give its `Peer`. `env`, `cwd` and `stderr` are as for `subprocess`.

    With `stderr=subprocess.PIPE`, what the agent writes there is logged, and `ConnectionClosed` quotes the
    last of it. On leaving, the agent's input is closed. If it does not exit, it is terminated and then
    killed, and so are those of its descendants that have stayed in its process group.
    """
    if isinstance(command, str | bytes) or not command:
        raise UsageError(f"expected a list of the program and its arguments, found {command!r}")
    if stderr == subprocess.STDOUT:
        raise UsageError("an agent's standard output is the protocol's, so its errors cannot go there")
    process = _Process()
    endpoint = Endpoint(process, handlers, codec, "client", options)
    await process.launch(command, env=env, cwd=cwd, stderr=stderr)
    endpoint.start()
    async with endpoint.closing():
        supervisor = asyncio.create_task(process.supervise(endpoint.grace))
        try:
            yield endpoint.peer
        finally:
            try:
                await endpoint.hang_up()
                process.close_output()
                await asyncio.wait([process.exited], timeout=endpoint.grace + _TIME_TO_EXIT)
                process.must_stop.set()
                await asyncio.wait([supervisor])
            finally:
                supervisor.cancel()
                await asyncio.wait([supervisor])


class _Process(DescriptorLink, asyncio.SubprocessProtocol):
    """A link that ends once, when its agent has gone in any way, with the exit status if there is one."""

    def __init__(self) -> None:
        super().__init__(lambda: self._ours)
        self.exited = asyncio.get_running_loop().create_future()
        self.must_stop = asyncio.Event()
        self._output_ended = asyncio.get_running_loop().create_future()
        self._released = asyncio.get_running_loop().create_future()
        self._sign_of_end = asyncio.Event()
        self._chunks = 0
        self._last_words = b""
        self._may_have_descendants = True

    async def launch(self, command: Sequence[Any], **arguments: Any) -> None:
        (its_input, sink), (source, its_output) = os.pipe(), os.pipe()
        self._ours = source, sink
        try:
            # In a session of its own, one signal reaches all that a launcher such as npx has started.
            self._child, _ = await asyncio.get_running_loop().subprocess_exec(
                lambda: self,
                *command,
                stdin=its_input,
                stdout=its_output,
                start_new_session=True,
                **arguments,
            )
        except BaseException:
            os.close(source)
            os.close(sink)
            raise
        finally:
            os.close(its_input)
            os.close(its_output)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._last_words = (self._last_words + data)[-_LAST_WORDS:]
        for line in data.splitlines():
            logger.info("The agent's standard error: %s", quote(line, 1000))

    def process_exited(self) -> None:
        self.exited.set_result(None)
        self.must_stop.set()
        self._sign_of_end.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._released.set_result(None)

    def on_chunk(self, chunk: bytes) -> None:
        self._chunks += 1
        if chunk:
            self._receiver.receive(chunk)
        else:
            self._output_ended.set_result(None)
            self._sign_of_end.set()

    def on_broken(self) -> None:
        self._sign_of_end.set()

    def set_reading(self, is_on: bool) -> None:
        super().set_reading(is_on or self._sign_of_end.is_set())

    async def supervise(self, grace: float) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(self._report_end())
            await self.must_stop.wait()
            await self._stop_all(grace)

    async def _report_end(self) -> None:
        await self._sign_of_end.wait()
        self.set_reading(True)
        # Read what it has written, though a descendant may hold the pipe open.
        for _ in range(_MOST_MOMENTS):
            chunks = self._chunks
            await asyncio.wait([self._output_ended], timeout=_MOMENT)
            if chunks == self._chunks or self._output_ended.done():
                break
        await asyncio.wait([self.exited], timeout=_TIME_FOR_STATUS)
        self.close_input()
        closed = self._as_closed()
        self._receiver.end_input(closed)
        self._receiver.end_output(closed)
        await asyncio.wait([self.exited])
        closed.returncode = self._child.get_returncode()  # For later calls, if it was slow to exit.

    def _as_closed(self) -> ConnectionClosed:
        status = self._child.get_returncode()
        reason = (
            "the agent has closed its end" if status is None else f"the agent exited with status {status}"
        )
        if self._last_words:
            reason += f"; its standard error ends with {quote(self._last_words.strip(), 4 * _LAST_WORDS)}"
        return ConnectionClosed(reason, status)

    async def _stop_all(self, grace: float) -> None:
        """This runs as soon as the agent has exited, since its group's number may later go to another."""
        if self._signal(signal.SIGTERM):
            with suppress(TimeoutError):
                async with asyncio.timeout(grace):
                    while self._signal(0):  # Nothing announces the end of a process that is not our child.
                        await asyncio.sleep(_MOMENT / 10)
        self._kill()
        await asyncio.wait([self.exited])

    def _signal(self, number: int) -> bool:
        """Return whether any process was there to take it."""
        if sys.platform == "win32":
            if number and not self.exited.done():
                subprocess.run(
                    ["taskkill", "/T", "/F", "/PID", str(self._child.get_pid())], capture_output=True
                )
            return not self.exited.done()
        try:
            os.killpg(self._child.get_pid(), number)
        except (ProcessLookupError, PermissionError):
            self._may_have_descendants = False
        return self._may_have_descendants

    def _kill(self) -> None:
        if self._may_have_descendants:
            self._signal(getattr(signal, "SIGKILL", signal.SIGTERM))
            self._may_have_descendants = False

    async def close(self) -> None:
        self._kill()
        await super().close()
        # What has been killed ends at once, and must be reaped even if the caller is cancelled again.
        cancellation = None
        while not self._released.done():
            if self.exited.done():
                self._child.close()  # The pipe of its standard error closes in a later pass of the loop.
            try:
                await asyncio.wait([self._released if self.exited.done() else self.exited])
            except asyncio.CancelledError as error:
                cancellation = error
        self._child.close()
        if cancellation:
            raise cancellation
