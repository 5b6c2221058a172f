"""Turns and handlers in the orders of events that are easy to get wrong."""

import asyncio
import json
import os
from contextlib import asynccontextmanager, nullcontext, suppress

import pytest
from aio_support import agent_handlers, offer, scripted
from support import PROTOCOL_V2, line, notification_class

from acp_schema import Codec, aio, v1, v2
from acp_schema.aio import _asking, _endpoint, _recent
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


@both_versions
@pytest.mark.parametrize("is_asked_first", [False, True])
async def test_an_update_handler_may_wait_for_a_turn_whose_question_makes_a_request(types, is_asked_first):
    """The answer to that request must not wait for the handler, whichever of the two began to wait first."""
    has_answered, nested = asyncio.Event(), asyncio.get_running_loop().create_future()

    async def handler(turn):
        await turn.say(turn.text)
        if turn.text == ("outer" if is_asked_first else "inner"):
            await ask(turn)

    agent, client = serving(types, handler), aio.Handlers()

    @agent.on("_ping")
    async def ping(params, peer):
        asyncio.get_running_loop().call_soon(
            asyncio.ensure_future, peer.notify({"sessionId": "t"}, "_answered")
        )
        return {}

    @client.on("_answered")
    async def answered(params, peer):
        has_answered.set()

    @client.on(notification_class(types))
    async def on_update(params, peer):
        if isinstance(params.update, types.AgentMessageChunk) and params.update.content.text == "outer":
            if is_asked_first:
                await has_answered.wait()
            nested.set_result(await peer.prompt(prompt(types, "inner")))

    @client.on(types.RequestPermissionRequest)
    async def permission(params, peer):
        await peer.request({"sessionId": "s"}, "_ping")
        return allowed(types)

    async with joined(types, agent, client) as peer:
        assert (await peer.prompt(prompt(types, "outer"))).stop_reason == "end_turn"
        assert nested.result().stop_reason == "end_turn"


async def test_a_flood_fails_an_update_handlers_wait_for_a_v2_turn_rather_than_stall(monkeypatch):
    monkeypatch.setattr(_endpoint, "MOST_QUEUED_BYTES", 4096)
    client, outcome = aio.Handlers(), asyncio.get_running_loop().create_future()

    @client.on(v2.UpdateSessionNotification)
    async def on_update(params, peer):
        if not outcome.done():
            outcome.set_result(*await asyncio.gather(peer.prompt(prompt(v2)), return_exceptions=True))

    async with facing(v2, client, "client") as (_, script):
        update(script, "session_info_update")
        script.say(id=(await script.hear())["id"], result={"messageId": "m"})
        script.say(id="a", method="_unknown")
        await script.hear()
        for _ in range(100):
            update(script, "session_info_update")

        assert (await outcome).code == -32004


async def test_a_v2_turn_ends_however_many_others_have_passed(monkeypatch):
    monkeypatch.setattr(_recent, "MOST_ENTRIES", 2)
    async with facing(v2, aio.Handlers(), "client") as (peer, script):
        caller = asyncio.create_task(peer.prompt(prompt(v2)))
        script.say(id=(await script.hear())["id"], result={"messageId": "m"})
        for session_id in "stuv":
            update(script, "user_message", session_id, messageId="m")
            update(script, "state_update", session_id, state="running")
            script.say(id="a", method="_unknown")
            await script.hear()
        update(script, "state_update", state="idle", stopReason="refusal")

        assert (await caller).stop_reason == "refusal"


async def test_a_v2_turn_that_has_ended_is_returned_when_its_handler_is_cut_short():
    client, has_ended = aio.Handlers(), asyncio.Event()

    @client.on(v2.UpdateSessionNotification)
    async def on_update(params, peer):
        await has_ended.wait()

    with suppress(KeyError):
        async with facing(v2, client, "client") as (peer, script):
            caller = asyncio.create_task(peer.prompt(prompt(v2)))
            id = (await script.hear())["id"]
            update(script, "user_message", messageId="m")
            update(script, "state_update", state="running")
            update(script, "state_update", state="idle", stopReason="refusal")
            script.say(id=id, result={"messageId": "m"})
            script.say(id="a", method="_unknown")
            await script.hear()
            raise KeyError

    assert (await asyncio.wait_for(caller, 3)).stop_reason == "refusal"


@both_versions
async def test_closing_a_session_is_a_cancel_to_its_prompts_and_questions(types):
    client, asked = aio.Handlers(), asyncio.Event()

    @client.on(types.RequestPermissionRequest)
    async def permission(params, peer):
        asked.set()
        await asyncio.Event().wait()

    lines = []
    codec = CODECS[types.PROTOCOL_VERSION]
    async with aio.pair(serving(types, ask), client, codec, trace=lambda *both: lines.append(both)) as peer:
        await peer.initialize(offer(types))
        turns = asyncio.gather(peer.prompt(prompt(types)), peer.prompt(prompt(types)))
        await asked.wait()
        await peer.request(types.CloseSessionRequest(session_id="s"))

        assert [end.stop_reason for end in await turns] == ["cancelled"] * 2
    sent = [json.loads(line) for direction, line in lines if direction == "out"]
    assert [it.get("method") or it["result"] for it in sent[-2:]] == [
        "session/close",
        {"outcome": {"outcome": "cancelled"}},
    ]


async def test_giving_up_on_a_prompt_does_not_cancel_the_questions_of_one_sent_with_request():
    client = aio.Handlers()

    @client.on(v1.RequestPermissionRequest)
    async def permission(params, peer):
        return allowed(v1)

    async def handler(turn):
        await (ask(turn) if turn.text == "ask" else asyncio.Event().wait())

    async with joined(v1, serving(v1, handler), client) as peer:
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(0):
                await peer.prompt(prompt(v1))

        assert (await peer.request(prompt(v1, "ask"))).stop_reason == "end_turn"


@both_versions
async def test_a_cancel_reaches_a_prompt_that_is_waiting_for_a_place(types, monkeypatch):
    monkeypatch.setattr(_asking, "MOST_IN_FLIGHT", 1)
    async with facing(types, aio.Handlers(), "client") as (peer, script):
        other = asyncio.create_task(peer.request({}, "_a"))
        caller = asyncio.create_task(peer.prompt(prompt(types)))
        id = (await script.hear())["id"]
        await peer.cancel("s")
        script.say(id=id, result={})
        await other

        assert (await caller).stop_reason == "cancelled"
        assert peer.pending == {}


@both_versions
async def test_a_second_cancel_withdraws_a_question_of_the_clean_up(types):
    async def handler(turn):
        try:
            await ask(turn)
        finally:
            await ask(turn)

    async with facing(types, serving(types, handler), "agent") as (_, script):
        script.say(id=1, method="session/prompt", params=PROMPT)
        for _ in range(2):
            id = (await hear_until(script, "session/request_permission"))[-1]["id"]
            script.say(method="session/cancel", params={"sessionId": "s"})

            assert (await hear_until(script, "$/cancel_request"))[-1]["params"] == {"requestId": id}


async def test_a_resent_prompt_that_was_accepted_gets_its_message_id_in_spite_of_a_cancel():
    async def handler(turn):
        await asyncio.Event().wait()

    async with facing(v2, serving(v2, handler), "agent") as (_, script):
        script.say(id=1, method="session/prompt", params=PROMPT | {"idempotencyKey": "k"})
        first = await script.hear()
        script.say(id=2, method="session/prompt", params=PROMPT | {"idempotencyKey": "k"})
        script.say(method="session/cancel", params={"sessionId": "s"})
        while "id" not in (second := await script.hear()):
            pass

        assert second == first | {"id": 2}


@pytest.mark.parametrize("steps_before_cancel", range(5))
@pytest.mark.parametrize("steps_before_resending", range(3))
async def test_a_resent_prompt_gets_the_first_ones_answer_whenever_a_cancel_comes(
    steps_before_resending, steps_before_cancel
):
    async def handler(turn):
        await asyncio.Event().wait()

    async with facing(v2, serving(v2, handler), "agent") as (_, script):
        for id, steps in [(1, steps_before_resending), (2, steps_before_cancel)]:
            script.say(id=id, method="session/prompt", params=PROMPT | {"idempotencyKey": "k"})
            for _ in range(steps):
                await asyncio.sleep(0)
        script.say(method="session/cancel", params={"sessionId": "s"})
        answers = {}
        while len(answers) < 2:
            if "id" in (message := await script.hear()):
                answers[message.pop("id")] = message

        assert answers[2] == answers[1]


@pytest.mark.parametrize("waits", [False, True])
async def test_cancelling_the_task_of_an_update_handler_does_not_end_later_updates(waits):
    client, tasks = aio.Handlers(), asyncio.Queue()

    @client.on(v1.SessionNotification)
    async def on_update(params, peer):
        tasks.put_nowait(asyncio.current_task())
        if waits and params.update.title == "first":
            await asyncio.Event().wait()

    async with facing(v1, client, "client") as (_, script):
        update(script, "session_info_update", title="first")
        (await tasks.get()).cancel()
        update(script, "session_info_update", title="second")

        await tasks.get()


async def test_reading_goes_on_after_a_flood_that_came_during_the_handshake(monkeypatch):
    monkeypatch.setattr(_endpoint, "MOST_QUEUED_BYTES", 4096)
    agent, is_full = aio.Handlers(), asyncio.Event()

    @agent.on(v1.InitializeRequest)
    async def initialize(params, peer):
        await is_full.wait()
        return v1.InitializeResponse(protocol_version=1)

    (agent_in, to_agent), (from_agent, agent_out) = os.pipe(), os.pipe()
    link = DescriptorLink(lambda: (agent_in, agent_out))
    endpoint = Endpoint(link, agent, CODECS[1], "agent", {"trace": lambda *_: is_full.set()})
    with open(to_agent, "wb") as pipe:
        pipe.write(line(id=0, method="initialize", params={"protocolVersion": 1}))
        pipe.write(line(method="session/cancel", params={"sessionId": "s"}) * 10)
    endpoint.start()
    with open(from_agent, "rb"):
        async with asyncio.timeout(3), endpoint.closing():
            await endpoint.peer.wait_closed()


async def test_a_v2_prompt_that_cannot_be_reported_as_the_users_message_is_refused():
    """The report is one level deeper than the prompt."""
    meta = {}
    for _ in range(250):
        meta = {"a": meta}

    async with facing(v2, serving(v2, ask), "agent") as (_, script):
        block = {"type": "text", "text": "Hi", "_meta": meta}
        script.say(id=1, method="session/prompt", params=PROMPT | {"prompt": [block]})

        assert (await script.hear())["error"]["code"] == -32602
