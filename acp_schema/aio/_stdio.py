"""An agent on its standard input and output."""

import io
import os
import sys
from collections.abc import Sequence
from typing import Unpack

from acp_schema._codec.codec import Codec
from acp_schema.aio._descriptors import DescriptorLink
from acp_schema.aio._endpoint import Endpoint, Options
from acp_schema.aio._handlers import Handlers


async def serve_stdio(handlers: Handlers, codec: Codec | Sequence[Codec], **options: Unpack[Options]) -> None:
    """Run an agent until its input ends, and then answer what can be answered within the grace period.

    The two streams belong to the protocol from here on. What this process or its children print goes to
    standard error, and what they read is empty.
    """
    endpoint = Endpoint(DescriptorLink(_take_standard_streams), handlers, codec, "agent", options)
    endpoint.start()
    async with endpoint.closing():
        await endpoint.peer.wait_closed()


def _take_standard_streams() -> tuple[int, int]:
    nothing = os.open(os.devnull, os.O_RDWR)
    while nothing <= 2:  # A standard stream was closed. Its number must not go to one of ours.
        nothing = os.dup(nothing)
    ours = os.dup(0), os.dup(1)
    os.dup2(nothing, 0)
    os.dup2(2, 1)
    os.close(nothing)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    return ours
