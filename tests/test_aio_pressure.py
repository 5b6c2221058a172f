"""Floods, large messages and peers that stop reading, over real pipes."""

import asyncio
import logging
from contextlib import nullcontext

import pytest
from aio_support import agent_handlers
from pipes_support import (
    CODEC,
    HELLO,
    OFFER,
    OUR_AGENT,
    hear,
    on_text,
    open_descriptors,
    our_agent,
    posix_only,
    prompt,
    send,
    spawn_script,
)
from support import line

from acp_schema import aio, v1
from acp_schema.aio import _endpoint

pytestmark = posix_only


async def test_a_replay_of_100_000_updates_arrives_whole_and_in_order():
    texts = []

    async def handle(text, agent):
        texts.append(text)

    async with aio.spawn(OUR_AGENT, on_text(handle), CODEC) as agent:
        await agent.request(OFFER)
        await agent.request(prompt("100000"))

        assert texts == [str(number) for number in range(100_000)]


async def test_both_sides_write_20_mb_at_once():
    script = """
text = "x" * 20_000_000
update(text)
say(id=(asked := hear())["id"], result=asked["params"] == {"text": text})
"""
    sizes = []

    async def handle(text, agent):
        sizes.append(len(text))

    async with spawn_script(script, on_text(handle)) as agent:
        assert await agent.request({"text": "x" * 20_000_000}, "_a") is True
        assert sizes == [20_000_000]


async def test_a_stream_that_never_waits_lets_another_session_and_a_cancel_through():
    streaming = asyncio.Event()

    async def handle(text, agent):
        streaming.set()

    async with aio.spawn(OUR_AGENT, on_text(handle), CODEC) as agent:
        await agent.request(OFFER)
        endless = asyncio.create_task(agent.request(prompt(str(10**12), "endless")))
        await streaming.wait()

        assert (await agent.request(prompt("3", "other"))).stop_reason == "end_turn"
        await agent.notify(v1.CancelNotification(session_id="endless"))
        assert (await endless).stop_reason == "cancelled"


def test_a_writer_waits_while_its_reader_has_stopped_and_then_loses_nothing():
    with our_agent() as agent:
        send(agent.stdin, HELLO + line(id=1, method="_pour", params={"count": 1000, "size": 10_000}))
        assert [hear(agent.stdout).get("id") for _ in range(2)] == ["hello", None]
        for _ in range(200):  # Each takes a pass of the agent's loop, in which it could have written more.
            send(agent.stdin, line(method="_report", params={}))
            assert int(agent.stderr.readline()) < 50

        assert [hear(agent.stdout).get("id") for _ in range(1000)] == [None] * 999 + [1]


@pytest.mark.parametrize(
    "message",
    [
        b"not JSON\n",
        line(id=1, method="_unknown", params={}),
        line(id=1, method="_echo", params={"a": "x" * 999}),
    ],
    ids=["bad lines", "refused requests", "served requests"],
)
async def test_a_peer_that_floods_and_never_reads_is_no_longer_read(monkeypatch, caplog, tmp_path, message):
    monkeypatch.setattr(_endpoint, "MOST_UNREAD_REPLY_BYTES", 50_000)
    caplog.set_level(logging.ERROR, "acp_schema")
    script = f"""
import select
sent = 0
while sent < 2_000_000 and select.select([], [1], [], 0.3)[1]:
    sent += os.write(1, {message!r})
print(sent, file=sys.stderr)
"""
    handlers = aio.Handlers()

    @handlers.on("_echo")
    async def echo(params, agent):
        return params

    with (tmp_path / "sent").open("w") as log:
        async with spawn_script(script, handlers, stderr=log) as agent:
            await agent.wait_closed()

    assert int((tmp_path / "sent").read_text()) < 1_000_000


@pytest.mark.parametrize("error", [None, ValueError, asyncio.CancelledError])
async def test_leaving_a_pair_in_mid_stream_cleans_up_and_closes_its_pipes(error):
    handlers, streaming, cleaned_up = agent_handlers(v1), asyncio.Event(), asyncio.Event()

    @handlers.on("_pour")
    async def pour(params, client):
        say = client.text_stream("s")
        try:
            while True:
                await say("x" * 200_000)
                streaming.set()
        finally:
            cleaned_up.set()

    before = open_descriptors()
    with pytest.raises(error) if error else nullcontext():
        async with aio.pair(handlers, aio.Handlers(), CODEC) as agent:
            await agent.request(OFFER)
            request = asyncio.create_task(agent.request({}, "_pour"))
            await streaming.wait()
            if error:
                raise error

    assert (cleaned_up.is_set(), open_descriptors()) == (True, before)
    with pytest.raises((aio.ConnectionClosed, aio.RpcError)):
        await request
