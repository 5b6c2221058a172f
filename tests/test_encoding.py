"""Writing checks what it is given."""

import dataclasses
import datetime
import enum
import gc
import json
import math
import uuid

import attrs
import orjson
import pytest
from support import V1, keeping, line, notification_class, refused, written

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


NOT_JSON = [
    UNSET,
    Point(1),
    datetime.date(2000, 1, 1),
    {1},
    b"b",
    math.nan,
    -math.inf,
    orjson.Fragment(b"\n"),
]


@pytest.mark.parametrize(("item", "inner"), [*((item, "") for item in NOT_JSON), (cycle(), "[0]")])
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


def test_an_infinity_in_a_patch_is_not_written_as_the_null_that_deletes(types, codec):
    update = types.SessionInfoUpdate(meta={"budget": math.inf})

    for write in (codec.encode, codec.unstructure):
        with refused("$._meta.budget", EncodeError, "a finite number"):
            write(update)


@pytest.mark.parametrize("item", [math.nan, orjson.Fragment(b"\n")])
def test_every_home_of_free_form_json_is_checked(codec, types, item):
    kept = attrs.evolve(types.TextContent("t"), _unknown={"k": item})
    for value, path in [
        (types.ToolCallUpdate(tool_call_id="c", raw_output=item), "$.rawOutput"),
        (types.OtherElicitationResponse(action="_x", extra={"k": [item]}), "$.k[0]"),
        (types.Error(code=1, message="m", data={"k": item}), "$.data.k"),
        (types.ElicitationAcceptAction(content={"k": item}), "$.content.k"),
        (kept, "$.k"),
        ([types.TextContent("t"), {"k": item}], "$[1].k"),
    ]:
        with refused(path, EncodeError):
            keeping(codec).encode(value)


def test_tuples_count_against_the_limit_on_nesting_though_the_collector_has_untracked_them():
    deep = ()
    for _ in range(300):
        deep = (0, deep)
        gc.collect(0)

    assert not gc.is_tracked(deep)
    for write in (V1.encode, V1.unstructure):
        with pytest.raises(EncodeError, match="limit of 254 levels"):
            write(v1.TextContent("t", meta={"a": deep}))


def test_a_tuple_an_enum_and_a_uuid_are_written_in_their_plain_forms():
    meta = {"a": (1, enum.Enum("Size", {"LARGE": "l"}).LARGE, uuid.UUID(int=1))}

    assert written(V1, v1.TextContent("t", meta=meta))["_meta"] == {
        "a": [1, "l", "00000000-0000-0000-0000-000000000001"]
    }


@pytest.mark.parametrize("params", [5, "a", True, 0.5])
def test_scalar_params_are_refused_both_ways(client, agent, params):
    for write in (client.notify, client.request):
        with refused("$.params", EncodeError, "an object or an array"):
            write(params, "_a")
    notification, request = agent.receive(
        line(method="_a", params=params) + line(id=1, method="_a", params=params)
    )

    assert (notification.error.path, notification.reply) == ("$.params", None)
    assert json.loads(request.reply)["error"]["code"] == -32602
