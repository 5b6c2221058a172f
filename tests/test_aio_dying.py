"""A turn over real pipes, when either end goes away in the middle of it."""

import asyncio
import json
import sys

import pytest
from aio_support import offer
from support import PROTOCOL_V2, line, notification_class, run_python

from acp_schema import Codec, aio, v1, v2

AGENT = """
import asyncio, os, sys
from acp_schema import Codec, aio, v1, v2

agent, info = aio.Handlers(), v1.Implementation(name="n", version="1")
agent.on(v1.InitializeRequest)(lambda *_: asyncio.sleep(0, v1.InitializeResponse(protocol_version=1)))
agent.on(v2.InitializeRequest)(lambda *_: asyncio.sleep(0, v2.InitializeResponse(protocol_version=2,
info=info)))

@agent.on_turn
async def answer(turn):
    await turn.say("last words")
    if turn.text == "die":
        await asyncio.sleep(0)
        os._exit(3)
    try:
        async with turn.tool_call("t") as call:
            await (call.ask_permission() if turn.text == "ask" else asyncio.Event().wait())
    finally:
        print("cleaned up")

codecs = [Codec(types, features=["unstable_protocol_v2"]) for types in (v1, v2)]
with asyncio.Runner() as runner:
    runner.get_loop().slow_callback_duration = 60  # Or debug mode would report a busy machine.
    runner.run(aio.serve_stdio(agent, codecs, grace=0.05))
"""
COMMAND = ["-X", "dev", "-W", "error", "-c", AGENT]


@pytest.mark.parametrize("types", [v1, v2])
async def test_a_turn_whose_agent_dies_fails_with_the_exit_status_after_its_updates(types):
    client, updates = aio.Handlers(), []
    client.on(notification_class(types))(lambda params, _: asyncio.sleep(0, updates.append(params.update)))
    request = types.PromptRequest(session_id="s", prompt=[types.TextContent("die")])
    async with aio.spawn([sys.executable, *COMMAND], client, Codec(types, features=[PROTOCOL_V2])) as agent:
        await agent.initialize(offer(types))
        for _ in range(2):
            with pytest.raises(aio.ConnectionClosed) as caught:
                await agent.prompt(request)
            assert caught.value.returncode == 3

    assert updates[-1].content.text == "last words"


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("text", ["wait", "ask"])
def test_a_turn_whose_input_ends_is_cleaned_up_and_ends_as_cancelled(version, text):
    stream = line(
        id=0, method="initialize", params={"protocolVersion": version, "info": {"name": "n", "version": "1"}}
    )
    stream += line(
        id=1, method="session/prompt", params={"sessionId": "s", "prompt": [{"type": "text", "text": text}]}
    )
    result = run_python(*COMMAND, input=stream)
    last = json.loads(result.stdout.splitlines()[-1])

    assert (result.returncode, result.stderr.strip()) == (0, b"cleaned up")
    assert (last["result"] if version == 1 else last["params"]["update"])["stopReason"] == "cancelled"
