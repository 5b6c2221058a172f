"""An agent and a client in one process."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Unpack

from acp_schema._codec.codec import Codec
from acp_schema.aio._descriptors import DescriptorLink
from acp_schema.aio._endpoint import Endpoint, Options
from acp_schema.aio._handlers import Handlers
from acp_schema.aio._peer import Peer


@asynccontextmanager
async def pair(
    agent_handlers: Handlers,
    client_handlers: Handlers,
    codec: Codec | Sequence[Codec],
    *,
    agent_codec: Codec | Sequence[Codec] | None = None,
    **options: Unpack[Options],
) -> AsyncIterator[Peer]:
    """Join two sets of handlers through pipes, and give the client's `Peer` for the agent.

    `agent_codec` gives the agent other versions or features than the client's. `trace` sees the lines as the
    client does. On leaving, the agent's running handlers are cancelled.
    """
    untraced = options.copy()
    untraced.pop("trace", None)
    agent_link = DescriptorLink(lambda: (to_agent[0], to_client[1]))
    client_link = DescriptorLink(lambda: (to_client[0], to_agent[1]))
    agent = Endpoint(agent_link, agent_handlers, agent_codec or codec, "agent", untraced)
    client = Endpoint(client_link, client_handlers, codec, "client", options)
    to_agent, to_client = os.pipe(), os.pipe()
    agent.start()
    client.start()
    async with client.closing():
        async with agent.closing():
            yield client.peer
            await client.hang_up()
            client_link.close_output()
            await agent.wait_ended()
            agent.cancel_calls()
        await client.wait_ended()
