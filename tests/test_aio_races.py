"""Turns and handlers in the orders of events that are easy to get wrong."""

import asyncio
import json
import os
from contextlib import asynccontextmanager, nullcontext

import pytest
from aio_support import agent_handlers, offer, scripted
from support import PROTOCOL_V2, line, notification_class

from acp_schema import Codec, RpcError, aio, v1, v2
from acp_schema.aio._descriptors import DescriptorLink
from acp_schema.aio._endpoint import Endpoint

CODECS = {1: Codec(v1, features=[]), 2: Codec(v2, features=[PROTOCOL_V2])}
PROMPT = {"sessionId": "s", "prompt": [{"type": "text", "text": "Hi"}]}

both_versions = pytest.mark.parametrize("types", [v1, v2], ids=["v1", "v2"])


def prompt(types, text="Hi", session_id="s"):
    return types.PromptRequest(session_id=session_id, prompt=[types.TextContent(text)])


def allowed(types):
    return types.RequestPermissionResponse(outcome=types.SelectedPermissionOutcome(option_id="allow"))


async def ask(turn):
    async with turn.tool_call("t") as call:
        await call.ask_permission()


def serving(types, handler):
    agent = agent_handlers(types)
    agent.on_turn(handler)
    return agent


@asynccontextmanager
async def joined(types, agent, client):
    async with asyncio.timeout(3), aio.pair(agent, client, CODECS[types.PROTOCOL_VERSION]) as peer:
        await peer.initialize(offer(types))
        yield peer


@asynccontextmanager
async def facing(types, handlers, side):
    async with asyncio.timeout(3), scripted(handlers, CODECS[types.PROTOCOL_VERSION], side) as (peer, script):
        if side == "agent":
            await script.initialize(types.PROTOCOL_VERSION)
        yield peer, script


async def hear_until(script, method):
    heard = [await script.hear()]
    while heard[-1].get("method") != method:
        heard.append(await script.hear())
    return heard


def update(script, kind, session_id="s", **members):
    script.say(
        method="session/update",
        params={"sessionId": session_id, "update": {"sessionUpdate": kind, **members}},
    )


@both_versions
@pytest.mark.parametrize("ending", ["session/cancel", "session/close", "a cancelled answer"])
async def test_a_cancelled_turn_withdraws_its_questions_by_name(types, ending):
    async def handler(turn):
        await asyncio.gather(ask(turn), ask(turn))

    async with facing(types, serving(types, handler), "agent") as (_, script):
        script.say(id=1, method="session/prompt", params=PROMPT)
        first, second = [(await hear_until(script, "session/request_permission"))[-1]["id"] for _ in range(2)]
        if ending == "a cancelled answer":
            script.say(id=second, result={"outcome": {"outcome": "cancelled"}})
        else:
            script.say(method=ending, params={"sessionId": "s"}, **({"id": 2} if "close" in ending else {}))

        assert (await hear_until(script, "$/cancel_request"))[-1]["params"] == {"requestId": first}


@both_versions
async def test_a_question_from_a_task_that_is_older_than_the_turn_belongs_to_the_turn(types):
    turns = asyncio.Queue()

    async def handler(turn):
        turns.put_nowait(turn)
        await asyncio.Event().wait()

    async with facing(types, serving(types, handler), "agent") as (peer, script):
        script.say(id=1, method="session/prompt", params=PROMPT)
        asker = asyncio.create_task(ask(await turns.get()))
        *_, state, question = await hear_until(script, "session/request_permission")
        script.say(method="session/cancel", params={"sessionId": "s"})

        assert (await hear_until(script, "$/cancel_request"))[-1]["params"] == {"requestId": question["id"]}
        assert state["params"]["update"].get("state") == ("requires_action" if types is v2 else None)
        await asyncio.wait([asker])
        assert (asker.cancelled(), peer.pending) == (True, {})


@both_versions
@pytest.mark.parametrize("tasks", [0, 2])
async def test_a_turn_that_finds_the_client_gone_ends_quietly_and_in_order(types, tasks, caplog):
    async def handler(turn):
        async with asyncio.TaskGroup() if tasks else nullcontext() as group:
            for _ in range(tasks):
                group.create_task(turn.peer.request({}, "_a"))
            if not tasks:
                await turn.peer.request({}, "_a")

    hello = {"protocolVersion": types.PROTOCOL_VERSION, "info": {"name": "n", "version": "1"}}
    (agent_in, to_agent), (from_agent, agent_out) = os.pipe(), os.pipe()
    link, codec = DescriptorLink(lambda: (agent_in, agent_out)), CODECS[types.PROTOCOL_VERSION]
    agent = Endpoint(link, serving(types, handler), codec, "agent", {})
    with open(to_agent, "wb") as pipe:
        pipe.write(
            line(id=0, method="initialize", params=hello) + line(id=1, method="session/prompt", params=PROMPT)
        )
    agent.start()
    async with agent.closing():
        await agent.peer.wait_closed()
    with open(from_agent, "rb") as pipe:
        _, *heard = map(json.loads, pipe)

    if types is v1:
        assert heard[-1]["result"] == {"stopReason": "cancelled"}
    elif tasks:
        assert heard[-1]["params"]["update"]["stopReason"] == "cancelled"
    else:
        assert [it["error"]["code"] for it in heard] == [-32800]
    assert [it for it in caplog.records if it.levelname == "ERROR"] == []
