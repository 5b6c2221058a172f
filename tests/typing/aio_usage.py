"""What users of `aio` write.

It is never run, and each `ignore` marks a mistake that both checkers must find.
"""

from typing import Any, assert_type

import attrs

from acp_schema import Asks, Codec, aio, v1, v2

handlers = aio.Handlers()


@attrs.define
class Hits:
    count: int


@attrs.define
class Search(Asks[Hits]):
    query: str


async def results(
    peer: aio.Peer, change: v2.SetSessionConfigOptionRequest, question: v1.CreateElicitationRequest
) -> None:
    assert_type(await peer.request(v1.NewSessionRequest(cwd="/")), v1.NewSessionResponse)
    assert_type(await peer.request(v1.InitializeProxyRequest(protocol_version=1)), v1.InitializeProxyResponse)
    assert_type(await peer.request(v1.CloseSessionRequest(session_id="s")), v1.CloseSessionResponse)
    assert_type(await peer.request(v2.ListProvidersRequest()), v2.ListProvidersResponse)
    assert_type(await peer.request(change), v2.SetSessionConfigOptionResponse)
    assert_type(await peer.request(question), v1.CreateElicitationResponse)
    assert_type(await peer.request(Search("q")), Hits)
    assert_type(await peer.request({"a": 1}, "_acme/x"), Any)
    assert_type((await peer.prompt(v2.PromptRequest(session_id="s", prompt=[]))).stop_reason, str | None)
    assert_type(await peer.prompt(session_id="s", text="Hi"), aio.TurnEnd)
    await peer.text_stream("s")("token")

    await peer.request({"a": 1})  # type: ignore[call-overload]
    await peer.notify(42)  # type: ignore[call-overload]
    await peer.prompt(v1.NewSessionRequest(cwd="/"))  # type: ignore[call-overload]


@handlers.on(v1.NewSessionRequest)
async def new_session(params: v1.NewSessionRequest, client: aio.Peer) -> v1.NewSessionResponse:
    return v1.NewSessionResponse(session_id="s")


@handlers.on(Search)
async def search(params: Search, client: aio.Peer) -> Hits:
    return Hits(len(params.query))


@handlers.on(v1.SessionNotification | v2.UpdateSessionNotification)
async def update(params: v1.SessionNotification | v2.UpdateSessionNotification, agent: aio.Peer) -> None: ...


@handlers.on_turn
async def answer(turn: aio.Turn) -> aio.StopReason | None:
    await turn.plan(["Read", aio.Step("Write", "in_progress")])
    async with turn.tool_call("Read", kind="read") as call:
        assert_type(await call.ask_permission(), bool)
    assert_type(
        await turn.peer.request(v1.ReadTextFileRequest(session_id="s", path="/")), v1.ReadTextFileResponse
    )
    return "refusal" if turn.text else None


async def wrong_result(params: v1.NewSessionRequest, client: aio.Peer) -> v1.PromptResponse:
    raise NotImplementedError


async def wrong_params(params: v1.PromptRequest, client: aio.Peer) -> v1.NewSessionResponse:
    raise NotImplementedError


def not_async(params: v1.CancelNotification, client: aio.Peer) -> None: ...


async def wrong_stop_reason(turn: aio.Turn) -> str:
    raise NotImplementedError


handlers.on(v1.NewSessionRequest)(wrong_result)  # type: ignore[arg-type]
handlers.on(v1.NewSessionRequest)(wrong_params)  # type: ignore[arg-type]
handlers.on(v1.CancelNotification)(wrong_params)  # type: ignore[arg-type]
handlers.on(v1.CancelNotification)(not_async)  # type: ignore[arg-type]
handlers.on_turn(wrong_stop_reason)  # type: ignore[type-var]


async def transports() -> None:
    async with aio.spawn(["agent"], handlers, [Codec(v1), Codec(v2)], grace=1) as agent:
        assert_type(agent, aio.Peer)
    await aio.serve_stdio(handlers, Codec(v1), grase=1)  # type: ignore[call-arg]
