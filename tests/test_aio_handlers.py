"""Handlers for two versions, on connections that have one or both."""

import asyncio

import pytest
from aio_support import agent_handlers, offer
from support import PROTOCOL_V2

from acp_schema import Codec, RpcError, UsageError, aio, v1, v2

CODECS = [Codec(types, features=[PROTOCOL_V2]) for types in (v1, v2)]


async def test_a_handler_for_both_versions_serves_a_connection_that_has_one():
    handlers, result = agent_handlers(v1), v1.NewSessionResponse(session_id="s")
    handlers.on(v1.NewSessionRequest | v2.NewSessionRequest)(lambda *_: asyncio.sleep(0, result))

    async with aio.pair(handlers, aio.Handlers(), CODECS[0]) as agent:
        await agent.initialize(offer(v1))
        assert await agent.request(v1.NewSessionRequest(cwd="/")) == result


@pytest.mark.parametrize(
    ("types", "codec", "message"),
    [(v1, CODECS[1], "no codec for v1"), (v2, CODECS[0], "no codec for v2"), (v1, v1, "expected a Codec")],
)
async def test_a_missing_codec_is_named(types, codec, message):
    with pytest.raises(UsageError, match=message):
        async with aio.pair(agent_handlers(types), aio.Handlers(), codec):
            pass


async def test_a_call_whose_handler_is_only_for_the_other_version_is_warned_of_once(caplog):
    async with aio.pair(agent_handlers(v1), aio.Handlers(), CODECS) as agent:
        for _ in range(2):
            with pytest.raises(RpcError, match="-32601"):
                await agent.request(offer(v2))

    assert caplog.messages == ["initialize has a handler, but none for v2.InitializeRequest"]
