"""Type checkers pair a request with its result. Each `type: ignore` marks a mistake that they must find."""

from collections.abc import Awaitable, Callable
from typing import TypeVar, assert_type

from acp_schema import v1, v2
from acp_schema._model.asks import Call

P = TypeVar("P")
R = TypeVar("R")


def request(params: Call[object, R]) -> R:
    raise NotImplementedError


def on(kind: type[Call[P, R]]) -> Callable[[Callable[[P], Awaitable[R]]], None]:
    raise NotImplementedError


def results(change: v2.SetSessionConfigOptionRequest, question: v1.CreateElicitationRequest) -> None:
    assert_type(request(v1.NewSessionRequest(cwd="/")), v1.NewSessionResponse)
    assert_type(request(v1.InitializeRequest(protocol_version=1)), v1.InitializeResponse)
    assert_type(request(v1.InitializeProxyRequest(protocol_version=1)), v1.InitializeProxyResponse)
    assert_type(request(v1.CloseSessionRequest(session_id="s")), v1.CloseSessionResponse)
    assert_type(request(v2.ListProvidersRequest()), v2.ListProvidersResponse)
    assert_type(request(change), v2.SetSessionConfigOptionResponse)
    assert_type(request(question), v1.CreateElicitationResponse)
    request(v1.CancelNotification(session_id="s"))  # type: ignore[arg-type]


async def new_session(params: v1.NewSessionRequest) -> v1.NewSessionResponse:
    raise NotImplementedError


async def wrong_result(params: v1.NewSessionRequest) -> v1.PromptResponse:
    raise NotImplementedError


async def wrong_params(params: v1.PromptRequest) -> v1.NewSessionResponse:
    raise NotImplementedError


on(v1.NewSessionRequest)(new_session)
on(v1.NewSessionRequest)(wrong_result)  # type: ignore[arg-type]
on(v1.NewSessionRequest)(wrong_params)  # type: ignore[arg-type]
