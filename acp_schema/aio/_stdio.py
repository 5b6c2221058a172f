"""An agent on its standard input and output."""

import io
import os
import sys
from collections.abc import Sequence
from typing import Unpack

from acp_schema._codec.codec import Codec
from acp_schema._errors import UsageError
from acp_schema.aio._descriptors import DescriptorLink, is_standard_error
from acp_schema.aio._endpoint import Endpoint, Options
from acp_schema.aio._handlers import Handlers


async def serve_stdio(handlers: Handlers, codec: Codec | Sequence[Codec], **options: Unpack[Options]) -> None:
    """Run an agent until its input ends, and then answer what can be answered within the grace period.

    The two streams belong to the protocol from here on. What this process or its children print goes to
    standard error, or nowhere if that is closed or is the protocol's stream too. What they read is empty.
    """
    endpoint = Endpoint(DescriptorLink(_take_standard_streams), handlers, codec, "agent", options)
    endpoint.start()
    async with endpoint.closing():
        await endpoint.peer.wait_closed()


def _take_standard_streams() -> tuple[int, int]:
    # The number of a stream that was closed at the start has gone to something else, such as the event loop.
    if sys.__stdin__ is None or sys.__stdout__ is None:
        raise UsageError("an agent needs its standard input and output, and one of them is closed")
    may_print = sys.__stderr__ is not None and (os.isatty(1) or not is_standard_error(1))
    ours = os.dup(0), os.dup(1)
    with open(os.devnull, "r+b", buffering=0) as nothing:
        os.dup2(nothing.fileno(), 0)
        os.dup2(2 if may_print else nothing.fileno(), 1)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    return ours
