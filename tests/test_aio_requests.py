"""Handlers, and requests in both directions."""

import asyncio
import logging

import attrs
import pytest
from aio_support import INFO, agent_handlers, offer, scripted
from support import CODECS, PROMPT, PROTOCOL_V2, V1, chunk, needs, notification_class

from acp_schema import (
    Asks,
    Codec,
    DecodeError,
    FeatureError,
    RpcError,
    UsageError,
    aio,
    system_prompt,
    v1,
    v2,
)
from acp_schema.aio import _asking, _serving

NEW = {"cwd": "/", "mcpServers": []}


async def test_a_typed_request_gets_its_typed_result_through_real_bytes(codec, types):
    class Agent:
        async def new_session(self, params, client):
            return types.NewSessionResponse(session_id=params.cwd)

    handlers, lines = agent_handlers(types), []
    handlers.on(types.NewSessionRequest)(Agent().new_session)
    async with aio.pair(handlers, aio.Handlers(), codec, trace=lambda *both: lines.append(both)) as agent:
        await agent.request(offer(types))
        assert await agent.request(types.NewSessionRequest(cwd="/r")) == types.NewSessionResponse(
            session_id="/r"
        )

    assert [direction for direction, _ in lines] == ["out", "in", "out", "in"]
    assert lines[3][1] == b'{"jsonrpc":"2.0","id":1,"result":{"sessionId":"/r"}}\n'
    with pytest.raises(aio.ConnectionClosed):
        await agent.request(offer(types))
    with pytest.raises(aio.ConnectionClosed):
        await agent.notify({}, "_a")


@attrs.define
class Hits:
    count: int


@attrs.define
class Search(Asks[Hits]):
    query: str


async def test_extensions_are_served_by_class_or_as_plain_json_by_name():
    codec, handlers = Codec(v1), agent_handlers(v1)
    codec.register("_acme/search", Search, Hits)
    codec.register("_acme/new", v1.NewSessionRequest, Hits)

    @handlers.on(Search)
    async def search(params, client):
        return Hits(len(params.query))

    @handlers.on("_acme/echo")
    @handlers.on(v1.NewSessionRequest)
    async def echo(params, client):
        return params

    async with aio.pair(handlers, aio.Handlers(), codec) as agent:
        await agent.request(offer(v1))
        assert await agent.request(Search("abc")) == Hits(3)
        assert await agent.request({"a": [1]}, "_acme/echo") == {"a": [1]}
        for params, method in [({}, "_acme/other"), (v1.NewSessionRequest(cwd="/"), "_acme/new")]:
            with pytest.raises(RpcError) as caught:
                await agent.request(params, method)
            assert (caught.value.code, caught.value.data) == (-32601, {"method": method})


@pytest.mark.parametrize(
    ("kind", "error", "message"),
    [
        (v1.ForkSessionRequest, FeatureError, "unstable_session_fork"),
        ("session/fork", FeatureError, "unstable_session_fork"),
        (v2.NewSessionRequest, FeatureError, PROTOCOL_V2),
        (v1.SessionNotification, UsageError, "the agent does not receive session/update"),
        (v1.NewSessionResponse, UsageError, "no method"),
        (Search, UsageError, "codec.register"),
        ("session/set_model", UsageError, "codec.register"),
    ],
)
async def test_a_handler_that_can_never_be_called_is_an_error_at_start(kind, error, message):
    handlers = aio.Handlers()
    handlers.on(kind)(print)

    with pytest.raises(error, match=message):
        async with aio.pair(handlers, aio.Handlers(), Codec(v1, features=[])):
            pass


def test_a_call_has_one_handler():
    with pytest.raises(UsageError, match="already"):
        agent_handlers(v1).on(v1.InitializeRequest)(print)


INTERNAL = {"code": -32603, "message": "Internal error."}


@pytest.mark.parametrize(
    ("outcome", "error"),
    [
        (RpcError.session_not_found("s"), {"code": -32002, "data": {"sessionId": "s"}}),
        (ExceptionGroup("", [RpcError(7, "m")]), {"code": 7, "message": "m"}),
        (DecodeError("r", "$.a"), {"code": -32602, "message": "$.a: r"}),
        (asyncio.CancelledError(), {"code": -32800}),
        (KeyError("secret"), INTERNAL),
        (RpcError(1, "m", {"secret"}), INTERNAL),
        ("secret", INTERNAL),
        (None, INTERNAL),
    ],
)
async def test_a_failed_request_gets_one_answer_and_the_connection_goes_on(
    codec, types, caplog, outcome, error
):
    handlers = agent_handlers(types)

    @handlers.on(types.NewSessionRequest)
    async def new_session(params, client):
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    async with scripted(handlers, codec, "agent") as (_, client):
        await client.initialize(codec.version)
        for id in (1, 2):
            client.say(id=id, method="session/new", params=NEW)
            answer = await client.hear()
            assert (answer["id"], answer["error"] | error) == (id, answer["error"])
            assert "secret" not in str(answer)

    assert [bool(record.exc_info) for record in caplog.records] == ([True] * 2 if error == INTERNAL else [])


@needs(PROMPT)
async def test_a_refused_system_prompt_is_invalid_params(codec, types):
    handlers = agent_handlers(types)

    @handlers.on(types.NewSessionRequest)
    async def new_session(params, client):
        system_prompt.resolve(params.system_prompt, None, "")

    async with scripted(handlers, codec, "agent") as (_, client):
        await client.initialize(codec.version)
        client.say(
            id=1, method="session/new", params=NEW | {"systemPrompt": {"mode": "append", "content": []}}
        )

        assert (await client.hear())["error"]["code"] == -32602


async def test_a_bad_answer_fails_its_request_and_is_not_blamed_on_the_callers_params(codec, types):
    handlers = aio.Handlers()

    @handlers.on("_a")
    async def ask_back(params, agent):
        with pytest.raises(DecodeError, match=r"\$\.result\.sessions") as caught:
            await agent.request(types.ListSessionsRequest())
        raise caught.value

    async with scripted(handlers, codec, "client") as (_, agent):
        agent.say(id=1, method="_a")
        agent.say(id=(await agent.hear())["id"], result={})

        assert await agent.hear() == {"id": 1, "error": INTERNAL}


async def test_a_timeout_cancels_and_forgets_and_the_late_answer_is_dropped(codec):
    async with scripted(aio.Handlers(), codec, "client") as (peer, agent):
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(0):
                await peer.request({}, "_a")
        assert (await agent.hear())["id"] == 0
        assert await agent.hear() == {"method": "$/cancel_request", "params": {"requestId": 0}}
        assert peer.pending == {}

        agent.say(id=0, result="late")
        second = asyncio.create_task(peer.request({}, "_a"))
        agent.say(id=(await agent.hear())["id"], result="right")
        assert await second == "right"


async def test_cancelling_a_handler_cancels_its_own_request_and_gives_one_answer(codec):
    handlers = aio.Handlers()
    handlers.on("_a")(lambda params, peer: peer.request({}, "_b"))

    async with scripted(handlers, codec, "client") as (_, agent):
        agent.say(id="x", method="_a")
        inner = await agent.hear()
        for _ in range(2):
            agent.say(method="$/cancel_request", params={"requestId": "x"})
        agent.say(id="y", method="_a")
        agent.say(method="$/cancel_request", params={"requestId": "y"})

        heard = [await agent.hear() for _ in range(3)]
        assert {"method": "$/cancel_request", "params": {"requestId": inner["id"]}} in heard
        assert sorted((it["id"], it["error"]["code"]) for it in heard if "id" in it) == [
            ("x", -32800),
            ("y", -32800),
        ]


async def test_an_agent_serves_nothing_before_initialize_and_holds_what_is_sent_behind_it(codec, types):
    handlers, may_answer, heard = aio.Handlers(), asyncio.Event(), []
    handlers.on("_a")(lambda params, peer: asyncio.sleep(0, heard.append(params)))

    @handlers.on(types.InitializeRequest)
    async def initialize(params, client):
        await may_answer.wait()
        return types.InitializeResponse(
            protocol_version=codec.version, **({} if types is v1 else {"info": INFO})
        )

    params = codec.unstructure(offer(types))
    async with scripted(handlers, codec, "agent") as (_, client):
        client.say(method="_a", params=["early"])
        client.say(id=1, method="_a")
        client.say(id=2, method="initialize", params=params)
        client.say(id=3, method="initialize", params=params)
        client.say(id=4, method="_a", params=["behind"])
        assert (await client.hear())["error"]["code"] == -32600
        may_answer.set()
        assert [(it["id"], "result" in it) for it in [await client.hear() for _ in range(3)]] == [
            (2, True),
            (3, True),
            (4, True),
        ]

        client.say(id=5, method="initialize", params=params)
        assert (await client.hear())["error"]["code"] == -32600

    assert heard == [["behind"]]


@needs(PROTOCOL_V2)
@pytest.mark.parametrize("offered", [v1, v2])
async def test_the_handlers_of_the_version_that_is_settled_on_are_called(offered):
    handlers = agent_handlers(offered)

    @handlers.on(v1.NewSessionRequest | v2.NewSessionRequest)
    async def new_session(params, client):
        return client.codec.types.NewSessionResponse(session_id=type(params).__module__)

    async with aio.pair(handlers, aio.Handlers(), CODECS) as agent:
        await agent.request(offer(offered))
        session = await agent.request(offered.NewSessionRequest(cwd="/"))

    assert session.session_id.startswith(offered.__name__)


async def test_the_updates_of_a_new_session_go_out_right_after_its_answer(codec, types):
    handlers = agent_handlers(types)

    @handlers.on(types.NewSessionRequest)
    async def new_session(params, client):
        await client.notify(notification_class(types)(session_id="s", update=types.SessionInfoUpdate()))
        await client.text_stream("s", message_id="m")("t")
        await asyncio.sleep(0)
        return types.NewSessionResponse(session_id="s")

    async with scripted(handlers, codec, "agent") as (_, client):
        await client.initialize(codec.version)
        client.say(id=1, method="session/new", params=NEW)

        assert await client.hear() == {"id": 1, "result": {"sessionId": "s"}}
        assert (await client.hear())["params"]["update"] == {"sessionUpdate": "session_info_update"}
        assert (await client.hear())["params"]["update"] == chunk("t")


async def test_bad_lines_recoveries_and_errors_without_an_id_are_logged_escaped(caplog):
    caplog.set_level(logging.WARNING, "acp_schema")
    async with scripted(aio.Handlers(), V1, "client") as (_, agent):
        agent.say(method="session/update", params={"sessionId": "s", "update": chunk("t", _meta=1)})
        agent.say(id=None, error={"code": -32700, "message": "\x1b[2J", "data": {"at": 3}})
        agent.say_raw(b"\x07Welcome")
        assert (await agent.hear())["error"]["code"] == -32700

    assert caplog.messages == [
        "Tolerated $.params.update._meta: defaulted: expected an object, found the number 1",
        r"The peer reports error -32700: '\x1b[2J', with the data {'at': 3}",
        r"Refused a line: $: invalid JSON at character 0: found '\x07Welcome'",
    ]


async def test_requests_past_the_limit_are_refused_and_our_own_wait_for_a_place(monkeypatch):
    monkeypatch.setattr(_serving, "MOST_RUNNING", 4)
    monkeypatch.setattr(_asking, "MOST_IN_FLIGHT", 2)
    handlers = agent_handlers(v1)
    handlers.on("_wait")(lambda params, peer: asyncio.Event().wait())
    handlers.on("_echo")(lambda params, peer: asyncio.sleep(0, params))

    async with scripted(handlers, V1, "agent") as (_, other):
        await other.initialize(1)
        for id in range(5):
            other.say(id=id, method="_wait")
        refusal = await other.hear()
        assert (refusal["id"], refusal["error"]["code"]) == (4, -32004)
    async with aio.pair(handlers, aio.Handlers(), V1) as agent:
        await agent.request(offer(v1))
        assert await asyncio.gather(*(agent.request([n], "_echo") for n in range(50))) == [
            [n] for n in range(50)
        ]


async def test_a_users_hooks_apply_through_aio():
    codec, handlers = Codec(v1), agent_handlers(v1)
    stock = codec.converter.get_structure_hook(v1.NewSessionRequest)
    codec.converter.register_structure_hook(
        v1.NewSessionRequest, lambda data, cls: stock(data | {"cwd": "/x"}, cls)
    )
    codec.converter.register_unstructure_hook(
        v1.NewSessionResponse, lambda it: {"sessionId": it.session_id * 2}
    )
    handlers.on(v1.NewSessionRequest)(
        lambda params, _: asyncio.sleep(0, v1.NewSessionResponse(session_id=params.cwd))
    )

    async with aio.pair(handlers, aio.Handlers(), codec) as agent:
        await agent.request(offer(v1))

        assert (await agent.request(v1.NewSessionRequest(cwd="/"))).session_id == "/x/x"
