"""Writing checks what it is given."""

import dataclasses
import datetime
import json
import math

import pytest
from support import V1, notification_class, refused, written

from acp_schema import UNSET, AcpError, DecodeError, EncodeError, Notification, Request, UsageError, v1, v2


@dataclasses.dataclass
class Point:
    x: int


@pytest.mark.parametrize(
    ("value", "path"),
    [
        (v1.NewSessionResponse(session_id=None), "$.sessionId"),
        (v1.NewSessionResponse(session_id=UNSET), "$.sessionId"),
        (v1.NewSessionRequest(cwd="/", additional_directories="/a"), "$.additionalDirectories"),
        (v1.NewSessionRequest(cwd="/", additional_directories=None), "$.additionalDirectories"),
        (v1.PromptRequest(session_id="s", prompt=[{"type": "text", "text": "t"}]), "$.prompt[0]"),
        (v1.PromptRequest(session_id="s", prompt=[v1.TextContent("t"), v2.TextContent("t")]), "$.prompt[1]"),
        (v2.PromptRequest(session_id="s", prompt=[]), "$"),
        (v1.PromptResponse(stop_reason="done"), "$.stopReason"),
        (v1.UsageUpdate(used=True, size=1), "$.used"),
        (v1.UsageUpdate(used=1.0, size=1), "$.used"),
        (v1.UsageUpdate(used=2**64, size=1), "$.used"),
        (v1.Cost(amount=math.nan, currency="c"), "$.amount"),
        (v1.Cost(amount=-math.inf, currency="c"), "$.amount"),
        (v1.ToolCallUpdate(tool_call_id="c", raw_input=UNSET), "$.rawInput"),
        (v1.ToolCallUpdate(tool_call_id="c", locations=[v1.ToolCallLocation(path=1)]), "$.locations[0].path"),
        (v1.TextContent("t", meta=[]), "$._meta"),
        (v1.TextContent("t", meta={1: 2}), "$._meta"),
        (object(), "$"),
    ],
)
def test_a_wrong_value_is_refused_with_its_path(value, path):
    with refused(path, EncodeError):
        V1.encode(value)


def cycle():
    value = []
    value.append(value)
    return value


@pytest.mark.parametrize(
    ("item", "inner"),
    [(UNSET, ""), (Point(1), ""), (datetime.date(2000, 1, 1), ""), ({1}, ""), (b"b", ""), (cycle(), "[0]")],
)
def test_free_form_data_must_be_json_on_every_path(codec, types, agent, item, inner):
    meta = {"a": [item]}
    update = types.AgentMessageChunk(types.TextContent("t"), message_id="m", meta=meta)

    with refused(f"$._meta.a[0]{inner}", EncodeError):
        codec.encode(update)
    with refused(f"$.params.update._meta.a[0]{inner}", EncodeError):
        agent.notify(notification_class(types)(session_id="s", update=update))
    with refused(f"$.params.update._meta.a[0]{inner}", EncodeError):
        agent.text_stream("s", meta=meta)
    with refused(f"$.params.a[0]{inner}", EncodeError):
        agent.send(Notification("_acme/x", meta))


@pytest.mark.parametrize("offset", range(3))
def test_a_cycle_through_a_tuple_is_refused_on_every_path(codec, types, agent, offset):
    loop = {}
    loop["a"] = ((loop,),)
    meta = {"a": [loop, (loop,), [[loop]]][offset]}
    update = types.AgentMessageChunk(types.TextContent("t"), message_id="m", meta=meta)

    for attempt in (
        lambda: codec.encode(update),
        lambda: codec.encode(meta),
        lambda: codec.encode(types.OtherElicitationResponse(action="_x", extra=meta)),
        lambda: codec.structure({"text": "t", "_meta": {"a": [meta] * 9}}, types.TextContent),
        lambda: agent.notify(notification_class(types)(session_id="s", update=update)),
        lambda: agent.notify(meta, "_acme/x"),
        lambda: agent.fail(Request(1, "_acme/x"), DecodeError("r", data=meta)),
    ):
        with pytest.raises(AcpError, match="contains itself"):
            attempt()


def test_nan_in_free_form_json_is_null(codec, types):
    assert written(codec, types.TextContent("t", meta={"a": math.nan}))["_meta"] == {"a": None}
    assert written(codec, types.TextContent("\ud83d", meta={"a": math.inf}))["_meta"] == {"a": None}


@pytest.mark.parametrize("token", [None, 1, b"t", ["t"], UNSET])
def test_a_token_must_be_text(agent, token):
    with refused("$.params.update.content.text", EncodeError):
        agent.text_stream("s")(token)


def test_tuples_and_string_subclasses_are_written_plainly():
    class Path(str):
        pass

    request = v1.NewSessionRequest(cwd=Path("/r"), additional_directories=("/a",))

    assert written(V1, request) == {"cwd": "/r", "mcpServers": [], "additionalDirectories": ["/a"]}


def test_a_failed_send_leaves_the_connection_as_it_was(client, types):
    with refused("$.params.cwd", EncodeError):
        client.request(types.NewSessionRequest(cwd=None))
    with refused("$.id", EncodeError):
        client.send(Request(1.5, "session/list", types.ListSessionsRequest()))

    assert client.pending == {}
    assert json.loads(client.request(types.ListSessionsRequest())[1])["id"] == 0


def test_a_type_of_the_other_version_cannot_be_asked_for():
    with pytest.raises(UsageError, match=r"v2\.PromptRequest is not a type of protocol version 1"):
        V1.decode(b"{}", v2.PromptRequest)
