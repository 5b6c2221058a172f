"""What users write, for strict mypy and pyright. It is never run.

Both report an `ignore` that silences nothing, so each one asserts that its line is an error.
"""

from typing import Literal, assert_never, assert_type

import attrs

from acp_schema import (
    UNSET,
    Codec,
    Connection,
    Custom,
    DecodeError,
    ErrorResponse,
    Invalid,
    Notification,
    Request,
    Response,
    Unset,
    system_prompt,
    v1,
    v2,
)

codec = Codec(v1, features=["unstable"])
blocks: list[v1.TextContent] = [v1.TextContent("Answer in French.")]
prompt = v1.SystemPrompt(blocks, mode="override")
request = v1.NewSessionRequest(cwd="/repo", mcp_servers=[]).with_system_prompt(prompt)

assert_type(request, v1.NewSessionRequest)
assert_type(codec.decode(b"{}", v1.NewSessionRequest).system_prompt, v1.SystemPrompt | None)
assert_type(codec.encode(request), bytes)
assert_type(system_prompt.resolve(request.system_prompt, None, "Built in."), str)
assert_type(system_prompt.resolve(v2.SystemPrompt([]), None, "Built in."), str)
assert_type(Connection(codec, side="agent").text_stream("s")("token"), bytes)
v1.SystemPrompt(blocks, mode=Custom("_acme/prepend"))

v1.SystemPrompt([], mode="apend")  # type: ignore[arg-type]
v1.SystemPromt([])  # type: ignore[attr-defined]
v2.LoadSessionRequest()  # type: ignore[attr-defined]
v1.NewSessionRequest(cwd="/repo", mcpServers=[])  # type: ignore[call-arg]
v1.NewSessionResponse(session_id=None)  # type: ignore[arg-type]
v1.PromptResponse(stop_reason="done")  # type: ignore[arg-type]
v1.PromptRequest(session_id="s", prompt=[v2.TextContent("t")])  # type: ignore[list-item]
request.with_system_prompt(v2.SystemPrompt([]))  # type: ignore[arg-type]
print(request.system_promt)  # type: ignore[attr-defined]
system_prompt.supports(None, "apend")  # type: ignore[arg-type]
Connection(codec, side="server")  # type: ignore[arg-type]


def messages_narrow(connection: Connection, chunk: bytes) -> None:
    for message in connection.receive(chunk):
        match message:
            case Request(params=v1.NewSessionRequest(system_prompt=found)):
                assert_type(found, v1.SystemPrompt | None)
                connection.respond(message, v1.NewSessionResponse(session_id="s"))
            case Invalid(reply=bytes(reply)):
                assert_type(reply, bytes)
            case Request() | Notification() | Response() | ErrorResponse() | Invalid():
                pass
            case _:
                assert_never(message)


@attrs.define
class Search:
    query: str


def writing_is_checked(connection: Connection, message: Request, failure: ErrorResponse) -> None:
    connection.request(request)
    connection.request(Search("q"))
    connection.notify({"a": 1}, "_acme/x")
    connection.notify(None, "_acme/x")
    connection.fail(message, v2.Error(code=1, message="m"))
    connection.fail(message, DecodeError("r"))
    connection.fail(message, failure.error)
    connection.text_stream("s", chunk=v1.AgentThoughtChunk)
    connection.text_stream("s", chunk=v2.UserMessageChunk)
    assert_type(failure.error.code, int)
    assert_type(attrs.evolve(request, cwd="/other"), v1.NewSessionRequest)
    assert_type(codec.decode(b"{}", v1.ContentBlock), v1.ContentBlock)

    connection.notify(42)  # type: ignore[call-overload]
    connection.notify(42, "_acme/x")  # type: ignore[call-overload]
    connection.request("a")  # type: ignore[call-overload]
    connection.fail(message, "oops")  # type: ignore[arg-type]
    connection.text_stream("s", chunk=int)  # type: ignore[arg-type]


def unions_narrow(update: v1.SessionUpdate, outcome: v1.RequestPermissionOutcome) -> None:
    match update:
        case v1.AgentMessageChunk(content=v1.TextContent(text=text)):
            assert_type(text, str)
        case v1.SessionInfoUpdate(title=title):
            assert_type(title, str | Unset | None)
            if title is not UNSET:
                assert_type(title, str | None)
        case v1.ToolCall(status=status):
            assert_type(status, Literal["pending", "in_progress", "completed", "failed"])
        case _:
            pass
    match outcome:
        case v1.CancelledPermissionOutcome():
            pass
        case _:
            assert_type(outcome, v1.SelectedPermissionOutcome)
