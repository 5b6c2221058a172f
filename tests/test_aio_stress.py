"""Random turns in both versions. The protocol's rules hold in any order of events, and nothing is left.

`STRESS_SEEDS` in the environment makes the run longer.
"""

import asyncio
import json
import logging
import os
import random
import re
from collections import Counter, defaultdict
from contextlib import suppress

import pytest
from aio_support import agent_handlers, offer
from support import PROTOCOL_V2, line, notification_class

from acp_schema import Codec, RpcError, aio, v1, v2
from acp_schema.aio._descriptors import DescriptorLink
from acp_schema.aio._endpoint import Endpoint

CODECS = {1: Codec(v1, features=[]), 2: Codec(v2, features=[PROTOCOL_V2])}
SEEDS = range(int(os.environ.get("STRESS_SEEDS", "3")))
SESSIONS, STEPS = 8, 8

pytestmark = [pytest.mark.parametrize("version", CODECS), pytest.mark.parametrize("seed", SEEDS)]


@pytest.fixture(autouse=True)
def _no_handler_fails(caplog):
    yield
    assert [it.getMessage() for it in caplog.get_records("call") if it.levelno >= logging.ERROR] == []


async def dawdle(choose):
    for _ in range(choose.choice([0, 0, 1, 2, 5, 12])):
        await asyncio.sleep(0)


def random_agent(types, choose, said):
    """A turn says nothing but its prompt's text, and `said` counts how often."""
    agent = agent_handlers(types)

    @agent.on("_ping")
    async def ping(params, client):
        await dawdle(choose)
        return {}

    async def say(turn):
        said[turn.text] += 1
        await turn.say(turn.text)

    async def use_a_tool(turn):
        await dawdle(choose)
        async with turn.tool_call("t") as call:
            await call.ask_permission()

    async def use_tools_at_once(turn):
        async with asyncio.TaskGroup() as group:
            for _ in range(3):
                group.create_task(use_a_tool(turn))

    async def give_up_on_a_tool(turn):
        child = asyncio.create_task(use_a_tool(turn))
        try:
            await dawdle(choose)
        finally:
            child.cancel()
            await asyncio.gather(child, return_exceptions=True)

    async def swallow_a_cancel(turn):
        with suppress(asyncio.CancelledError):
            await use_a_tool(turn)
        await say(turn)

    actions = [say, say, use_a_tool, use_tools_at_once, give_up_on_a_tool, swallow_a_cancel]

    @agent.on_turn
    async def serve(turn):
        for _ in range(choose.randrange(5)):
            if choose.random() < 0.05:
                raise RpcError(-32003, "No.")
            await choose.choice(actions)(turn)
            await dawdle(choose)

    return agent


def check_lines(version, sent, heard):
    """Each of the client's requests has one answer, and each session's lines spell whole turns."""
    requests = {it["id"]: it for it in sent if "method" in it and "id" in it}
    assert Counter(it["id"] for it in heard if "method" not in it) == Counter(requests.keys())
    letters, accepted, ended = defaultdict(str), set(), set()
    for message in heard:
        params = (message if "method" in message else requests[message["id"]]).get("params", {})
        update, letter = params.get("update", {}), ""
        if "method" in message:
            letter = {"running": "r", "requires_action": "w", "idle": "i"}.get(update.get("state"), ".")
            if update.get("sessionUpdate") == "user_message":
                letter = "u"
            elif update.get("sessionUpdate") == "agent_message_chunk":
                assert update["content"]["text"] not in ended
            elif message["method"] == "session/request_permission":
                letter = "?"
        elif "prompt" in params and (version == 1 or "error" in message):
            ended.add(params["prompt"][0]["text"])
        elif "prompt" in params and message["result"]["messageId"] not in accepted:
            accepted.add(message["result"]["messageId"])
            ended.discard(params["prompt"][0]["text"])  # A refusal has left its key unused.
            letter = "a"
        if "sessionId" in params:
            letters[params["sessionId"]] += letter
    for spelled in letters.values():
        assert re.fullmatch(r"[.?]*" if version == 1 else r"(aur(\.|w\?[.?]*+r?)*+i)*", spelled), spelled


def check_nothing_is_left(peer):
    calls, requests, prompts = peer._calls, peer._requests, peer._prompts
    tables = [calls.running, calls._by_id, calls._by_group, requests.open, prompts._open, peer.pending]
    assert not any(tables), tables


async def test_our_client_and_our_agent(version, seed):
    types, choose = CODECS[version].types, random.Random(seed)
    said, handled, lines, dialogs = Counter(), Counter(), defaultdict(list), set()
    client, busy = aio.Handlers(), set()

    @client.on(notification_class(types))
    async def update(params, agent):
        assert params.session_id not in busy
        busy.add(params.session_id)
        await dawdle(choose)
        with suppress(aio.ConnectionClosed):
            if choose.random() < 0.1:
                await agent.request({"sessionId": params.session_id}, "_ping")
            elif choose.random() < 0.01:
                await ask(params.session_id, f"nested {choose.random()}", is_nested=True)
        if isinstance(params.update, types.AgentMessageChunk):
            handled[params.update.content.text] += 1
        busy.remove(params.session_id)

    @client.on(types.RequestPermissionRequest)
    async def permission(params, agent):
        dialogs.add(task := asyncio.current_task())
        task.add_done_callback(dialogs.discard)
        await dawdle(choose)
        if choose.random() < 0.3:
            await agent.request({"sessionId": params.session_id}, "_ping")
        if choose.random() < 0.1:
            await stop(params.session_id)
            await asyncio.Event().wait()
        option = choose.choice(["allow", "allow", "allow", "reject", None])
        outcome = types.SelectedPermissionOutcome(option_id=option) if option else None
        return types.RequestPermissionResponse(outcome=outcome or types.CancelledPermissionOutcome())

    async def stop(session_id):
        if choose.random() < 0.7:
            await agent.cancel(session_id)
        else:
            await agent.request(types.CloseSessionRequest(session_id=session_id))

    async def ask(session_id, text, *, is_nested=False):
        key = {"idempotency_key": text} if version == 2 else {}
        try:
            end = await agent.prompt(
                types.PromptRequest(session_id=session_id, prompt=[types.TextContent(text)], **key)
            )
        except RpcError as error:
            end = error
        # A resent prompt shares the fate of the first, which may have been cancelled.
        assert getattr(end, "code", None) in (None, -32003, -32800 if key else None)
        if not is_nested and getattr(end, "stop_reason", None) == "end_turn":
            assert handled[text] == said[text]

    async def session(name):
        callers = []
        for step in range(STEPS):
            for _ in range(choose.choice([1, 1, 1, version])):
                callers.append(asyncio.create_task(ask(name, f"{name} {step}")))
            await dawdle(choose)
            if (luck := choose.random()) < 0.2:
                await stop(name)
            elif luck < 0.35:
                choose.choice(callers).cancel()
            elif luck < 0.8:
                await asyncio.wait(callers)
        await asyncio.wait(callers)
        for caller in callers:
            assert caller.cancelled() or caller.result() is None

    def trace(direction, line):
        lines[direction].append(json.loads(line))

    async with aio.pair(random_agent(types, choose, said), client, CODECS[version], trace=trace) as agent:
        await agent.initialize(offer(types))
        names = [f"s{number}" for number in range(SESSIONS)]
        await asyncio.gather(*map(session, names))
        count = None
        while count != len(lines["in"]) - SESSIONS:  # Until only the answers to these come.
            count = len(lines["in"])
            for name in names:
                await agent.request(types.CloseSessionRequest(session_id=name))
        if dialogs:
            await asyncio.wait(dialogs)
        check_nothing_is_left(agent)

    check_lines(version, lines["out"], lines["in"])
    questions = [it["id"] for it in lines["in"] if "method" in it and "id" in it]
    assert Counter(it["id"] for it in lines["out"] if "method" not in it) == Counter(questions)
    assert handled == said


async def test_a_client_that_writes_in_bursts_and_leaves(version, seed):
    codec, choose = CODECS[version], random.Random(seed)
    (agent_in, to_agent), (from_agent, agent_out) = os.pipe(), os.pipe()
    handlers = random_agent(codec.types, choose, Counter())
    agent = Endpoint(DescriptorLink(lambda: (agent_in, agent_out)), handlers, codec, "agent", {})
    sent, heard, output, answered = [], [], bytearray(), set()
    os.set_blocking(from_agent, False)

    def listen():
        with suppress(BlockingIOError):
            while chunk := os.read(from_agent, 1 << 16):
                output.extend(chunk)
        *whole, output[:] = output.split(b"\n")
        heard.extend(map(json.loads, whole))

    def random_message(id):
        session, luck = {"sessionId": f"s{choose.randrange(SESSIONS)}"}, choose.random()
        if luck < 0.6:
            key = {"idempotencyKey": str(choose.randrange(12))} if version == 2 else {}
            params = session | key | {"prompt": [{"type": "text", "text": str(id)}]}
            return {"id": id, "method": "session/prompt", "params": params}
        if luck < 0.75:
            return {"method": "session/cancel", "params": session}
        if luck < 0.8:
            return {"id": id, "method": "session/close", "params": session}
        return {"method": "$/cancel_request", "params": {"requestId": id - choose.randrange(1, 6)}}

    def random_answers():
        outcomes = [{"outcome": "selected", "optionId": "allow"}] * 5 + [{"outcome": "cancelled"}]
        for id in sorted({it["id"] for it in heard if "method" in it and "id" in it} - answered):
            if choose.random() < 0.6:
                answered.add(id)
                yield {"id": id, "result": {"outcome": choose.choice(outcomes)}}

    agent.start()
    async with agent.closing():
        params = {"protocolVersion": version, "info": {"name": "n", "version": "1"}}
        burst = [{"id": "first", "method": "initialize", "params": params}]
        for step in range(SESSIONS * STEPS):
            burst += [random_message(step * 4 + n) for n in range(choose.randrange(5))]
            os.write(to_agent, b"".join(line(**it) for it in burst))
            sent += burst
            await dawdle(choose)
            listen()
            burst = list(random_answers())
        os.close(to_agent)
        await agent.peer.wait_closed()
    listen()
    os.close(from_agent)

    check_lines(version, sent, heard)
    check_nothing_is_left(agent.peer)
