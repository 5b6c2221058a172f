"""Shorthands for testing `aio`. `conftest.py` runs each async test in debug mode, under a deadline."""

import asyncio
import json
from contextlib import asynccontextmanager

from support import line

from acp_schema import aio, v1

INFO = v1.Implementation(name="n", version="1")


def offer(types):
    return types.InitializeRequest(
        protocol_version=types.PROTOCOL_VERSION, **({} if types is v1 else {"info": INFO})
    )


def agent_handlers(types):
    """Handlers that answer `initialize` and no more."""
    handlers = aio.Handlers()

    @handlers.on(types.InitializeRequest)
    async def initialize(params, client):
        return types.InitializeResponse(
            protocol_version=params.protocol_version, **({} if types is v1 else {"info": INFO})
        )

    return handlers


class Script:
    """A transport whose other end the test plays, in plain JSON."""

    def __init__(self):
        self._inbound, self._outbound = asyncio.Queue(), asyncio.Queue()

    async def receive(self):
        if (message := await self._inbound.get()) is None:
            raise aio.ConnectionClosed
        return message

    async def send(self, message):
        self._outbound.put_nowait(json.loads(message))

    def say(self, **members):
        self.say_raw(line(**members))

    def say_raw(self, message):
        self._inbound.put_nowait(message)

    def leave(self):
        self._inbound.put_nowait(None)

    async def hear(self):
        message = await self._outbound.get()
        assert message.pop("jsonrpc") == "2.0"
        return message

    async def initialize(self, version):
        self.say(
            id="init",
            method="initialize",
            params={"protocolVersion": version, "info": {"name": "n", "version": "1"}},
        )
        assert "result" in await self.hear()


@asynccontextmanager
async def scripted(handlers, codec, side, **options):
    """Our `side` of a connection, as its peer and the script that plays the other."""
    script = Script()
    async with aio.attach(script, handlers, codec, side=side, **options) as peer:
        yield peer, script
