"""A client against agents that the tests script: handshakes, system prompts and the end of a v2 turn."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from aio_support import INFO, agent_handlers, offer, scripted
from support import PROMPT, PROTOCOL_V2

from acp_schema import Codec, Custom, RpcError, UsageError, aio, v1, v2

CODECS = [Codec(types, features=[PROMPT, PROTOCOL_V2]) for types in (v1, v2)]
WITH_FILES = v1.InitializeRequest(
    protocol_version=1,
    client_capabilities=v1.ClientCapabilities(fs=v1.FileSystemCapabilities(read_text_file=True)),
)
PLAIN_INFO = {"name": "n", "version": "1"}


@pytest.mark.parametrize("refuses_the_newer", [False, True])
async def test_a_client_that_falls_back_ends_with_its_v1_capabilities_in_force(refuses_the_newer):
    async with scripted(aio.Handlers(), CODECS, "client") as (peer, agent):
        handshake = asyncio.create_task(peer.initialize(WITH_FILES, offer(v2)))
        assert (await agent.hear())["params"]["protocolVersion"] == 2
        refusal = {"error": {"code": -32602, "message": "m"}}
        agent.say(id=0, **(refusal if refuses_the_newer else {"result": {"protocolVersion": 1}}))
        repeat = (await agent.hear())["params"]
        agent.say(id=1, result={"protocolVersion": 1})

        assert (repeat["protocolVersion"], repeat["clientCapabilities"]["fs"]["readTextFile"]) == (1, True)
        assert await handshake == peer.initialize_response == v1.InitializeResponse(protocol_version=1)
        assert (peer.initialize_request, peer.codec) == (WITH_FILES, CODECS[0])


async def test_an_agent_that_speaks_the_highest_gets_one_offer():
    async with aio.pair(agent_handlers(v2), aio.Handlers(), CODECS) as agent:
        assert await agent.initialize(WITH_FILES, offer(v2)) == v2.InitializeResponse(
            protocol_version=2, info=INFO
        )


@pytest.mark.parametrize(("types", "chosen"), [(v1, 2), (v1, 0), (v2, 1)])
async def test_a_handshake_with_no_common_version_fails(types, chosen):
    async with scripted(aio.Handlers(), CODECS[types.PROTOCOL_VERSION - 1], "client") as (peer, agent):
        agent.say(id=0, result={"protocolVersion": chosen})

        with pytest.raises(RpcError, match="-32022"):
            await peer.initialize(offer(types))


@pytest.mark.parametrize("types", [v1, v2])
@pytest.mark.parametrize(
    ("advertised", "mode", "missing"),
    [
        (None, "append", "systemPrompt$"),
        ({}, "override", "systemPrompt.mode.override"),
        ({}, "append", None),
        ({}, Custom("_acme/prepend"), None),
        ({"mode": {"override": {}}}, "override", None),
    ],
)
async def test_a_system_prompt_is_sent_only_as_advertised(types, advertised, mode, missing):
    sessions = {"systemPrompt": advertised}
    capabilities = {
        "agentCapabilities": {"sessionCapabilities": sessions},
        "capabilities": {"session": sessions},
    }
    request = types.NewSessionRequest(cwd="/").with_system_prompt(types.SystemPrompt([], mode=mode))
    async with scripted(aio.Handlers(), CODECS, "client") as (peer, agent):
        agent.say(id=0, result={"protocolVersion": types.PROTOCOL_VERSION, "info": PLAIN_INFO} | capabilities)
        await peer.initialize(offer(types))

        if missing:
            with pytest.raises(UsageError, match=f"has not advertised {missing}"):
                await peer.request(request)
        else:
            agent.say(id=1, result={"sessionId": "s"})
            assert (await peer.request(request)).session_id == "s"


def state(name, **others):
    return {"sessionUpdate": "state_update", "state": name, **others}


ANSWER, OURS = "the answer", {"sessionUpdate": "user_message", "messageId": "ours"}
STALE, END = state("idle", stopReason="refusal"), state("idle", stopReason="end_turn")


@asynccontextmanager
async def prompting(script):
    async with scripted(aio.Handlers(), CODECS[1], "client") as (peer, agent):
        turn = asyncio.create_task(peer.prompt(v2.PromptRequest(session_id="s", prompt=[])))
        id = (await agent.hear())["id"]
        for step in script:
            if step is ANSWER:
                agent.say(id=id, result={"messageId": "ours"})
            else:
                agent.say(method="session/update", params={"sessionId": "s", "update": step})
            agent.say(id="sync", method="_sync")
            await agent.hear()
        yield turn, agent


@pytest.mark.parametrize(
    "script",
    [
        [STALE, ANSWER, OURS, STALE, state("running"), END],
        [OURS, state("running"), END, STALE, ANSWER],
        [state("running"), ANSWER, STALE, OURS, state("_busy"), END],
        [state("running"), ANSWER, OURS, END],
        [
            ANSWER,
            OURS | {"messageId": "another"},
            state("running"),
            STALE,
            OURS,
            state("requires_action"),
            END,
        ],
    ],
)
async def test_a_v2_turn_ends_at_the_first_change_to_idle_after_its_message_and_never_on_a_snapshot(script):
    async with prompting(script) as (turn, _):
        assert (await turn).stop_reason == "end_turn"


@pytest.mark.parametrize("script", [[], [ANSWER], [ANSWER, OURS, state("running")]])
async def test_a_v2_turn_fails_when_the_agent_goes(script):
    async with prompting(script) as (turn, agent):
        agent.leave()

        with pytest.raises(aio.ConnectionClosed):
            await turn


async def test_in_v1_a_permission_request_that_crosses_the_cancellation_is_cancelled_too():
    handlers = aio.Handlers()
    handlers.on(v1.RequestPermissionRequest)(lambda params, peer: asyncio.Event().wait())
    async with scripted(handlers, CODECS[0], "client") as (peer, agent):
        turn = asyncio.create_task(peer.prompt(v1.PromptRequest(session_id="s", prompt=[])))
        await agent.hear()
        await peer.cancel("s")
        params = {"sessionId": "s", "toolCall": {"toolCallId": "c"}, "options": []}
        agent.say(id=7, method="session/request_permission", params=params)

        assert await agent.hear() == {"method": "session/cancel", "params": {"sessionId": "s"}}
        assert await agent.hear() == {"id": 7, "result": {"outcome": {"outcome": "cancelled"}}}
        agent.say(id=0, result={"stopReason": "cancelled"})
        assert (await turn).stop_reason == "cancelled"


@pytest.mark.parametrize("old_offer", [offer(v1), WITH_FILES])
async def test_an_agent_that_takes_no_second_offer_is_a_failure_only_if_capabilities_are_lost(old_offer):
    async with scripted(aio.Handlers(), CODECS, "client") as (peer, agent):
        handshake = asyncio.create_task(peer.initialize(old_offer, offer(v2)))
        agent.say(id=(await agent.hear())["id"], result={"protocolVersion": 1})
        agent.say(id=(await agent.hear())["id"], error={"code": -32600, "message": "Once only."})
        [outcome] = await asyncio.gather(handshake, return_exceptions=True)

    assert type(outcome) is (RpcError if old_offer is WITH_FILES else v1.InitializeResponse)


async def test_wrong_arguments_are_named():
    async with aio.pair(agent_handlers(v1), aio.Handlers(), CODECS) as agent:
        await agent.initialize(offer(v1))
        for call, message in [
            (agent.initialize([offer(v1)]), "an InitializeRequest for each version"),
            (agent.prompt("Hi"), "expected a v1.PromptRequest, found the string"),
            (agent.request(v1.NewSessionRequest(cwd="/", system_prompt="x")), "expected v1.SystemPrompt"),
        ]:
            with pytest.raises(UsageError, match=message):
                await call
