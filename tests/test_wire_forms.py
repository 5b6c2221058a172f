"""Values and their JSON, written out from the protocol. Each pair is checked in both directions."""

import pytest
from support import PROTOCOL_V2, V1, V2, needs, read, refused, written

from acp_schema import UNSET, EncodeError, v1, v2

TEXT = {"type": "text", "text": "t"}
V1_PAIRS = [
    (v1.ContentBlock, v1.TextContent("t"), TEXT),
    (v1.ContentBlock, v1.TextContent("t", meta={"a": 1}), TEXT | {"_meta": {"a": 1}}),
    (
        v1.ContentBlock,
        v1.EmbeddedResource(v1.BlobResourceContents(blob="AA==", uri="file:///a")),
        {"type": "resource", "resource": {"blob": "AA==", "uri": "file:///a"}},
    ),
    (v1.NewSessionRequest, v1.NewSessionRequest(cwd="/r"), {"cwd": "/r", "mcpServers": []}),
    (
        v1.ResumeSessionRequest,
        v1.ResumeSessionRequest(cwd="/r", session_id="s"),
        {"cwd": "/r", "sessionId": "s"},
    ),
    (
        v1.McpServer,
        v1.McpServerStdio(name="n", command="/c"),
        {"name": "n", "command": "/c", "args": [], "env": []},
    ),
    (
        v1.McpServer,
        v1.McpServerSse(name="n", url="u"),
        {"type": "sse", "name": "n", "url": "u", "headers": []},
    ),
    (v1.AuthMethod, v1.AuthMethodAgent(id="a", name="A"), {"id": "a", "name": "A"}),
    (v1.AuthMethod, v1.AuthMethodTerminal(id="a", name="A"), {"type": "terminal", "id": "a", "name": "A"}),
    (
        v1.AvailableCommand,
        v1.AvailableCommand(name="n", description="d", input=v1.UnstructuredCommandInput(hint="h")),
        {"name": "n", "description": "d", "input": {"hint": "h"}},
    ),
    (v1.FileSystemCapabilities, v1.FileSystemCapabilities(), {"readTextFile": False, "writeTextFile": False}),
    (v1.SessionCapabilities, v1.SessionCapabilities(list=v1.SessionListCapabilities()), {"list": {}}),
    (v1.RequestPermissionOutcome, v1.CancelledPermissionOutcome(), {"outcome": "cancelled"}),
    (
        v1.SetSessionConfigOptionRequest,
        v1.ValueIdSetSessionConfigOptionRequest(session_id="s", config_id="c", value="v"),
        {"sessionId": "s", "configId": "c", "value": "v"},
    ),
    (
        v1.SessionUpdate,
        v1.ToolCall(tool_call_id="c", title="t"),
        {"sessionUpdate": "tool_call", "toolCallId": "c", "title": "t"},
    ),
    (
        v1.SessionUpdate,
        v1.ToolCall(tool_call_id="c", title="t", kind="other", status="pending"),
        {"sessionUpdate": "tool_call", "toolCallId": "c", "title": "t", "kind": "other", "status": "pending"},
    ),
    (
        v1.SessionUpdate,
        v1.ToolCallUpdate(tool_call_id="c", content=[]),
        {"sessionUpdate": "tool_call_update", "toolCallId": "c", "content": []},
    ),
    (v1.SessionUpdate, v1.SessionInfoUpdate(), {"sessionUpdate": "session_info_update"}),
    (
        v1.SessionUpdate,
        v1.SessionInfoUpdate(title=None),
        {"sessionUpdate": "session_info_update", "title": None},
    ),
]
V2_PAIRS = [
    (v2.NewSessionRequest, v2.NewSessionRequest(cwd="/r"), {"cwd": "/r"}),
    (
        v2.ContentBlock,
        v2.OtherContentBlock(type="_acme", extra={"a": None, "_meta": 3}),
        {"type": "_acme", "a": None, "_meta": 3},
    ),
    (
        v2.SessionUpdate,
        v2.OtherSessionUpdate(session_update="future_kind", extra={"x": [1]}),
        {"sessionUpdate": "future_kind", "x": [1]},
    ),
    (
        v2.SessionUpdate,
        v2.ToolCallUpdate(tool_call_id="c", title=None, kind="_acme", meta=None),
        {
            "sessionUpdate": "tool_call_update",
            "toolCallId": "c",
            "title": None,
            "kind": "_acme",
            "_meta": None,
        },
    ),
    (v2.SessionUpdate, v2.IdleStateUpdate(), {"sessionUpdate": "state_update", "state": "idle"}),
    (
        v2.StateUpdate,
        v2.IdleStateUpdate(stop_reason="error", error=v2.Error(code=-32603, message="m")),
        {"state": "idle", "stopReason": "error", "error": {"code": -32603, "message": "m"}},
    ),
    (
        v2.StateUpdate,
        v2.IdleStateUpdate(stop_reason="_acme", extra={"error": 1}),
        {"state": "idle", "stopReason": "_acme", "error": 1},
    ),
]


def pairs():
    yield from (pytest.param(V1, *pair) for pair in V1_PAIRS)
    yield from (pytest.param(V2, *pair, marks=needs(PROTOCOL_V2)) for pair in V2_PAIRS)


@pytest.mark.parametrize(("codec", "kind", "value", "plain"), list(pairs()))
def test_a_value_and_its_json(codec, kind, value, plain):
    assert written(codec, value, kind) == plain
    assert read(codec, plain, kind) == value
    assert written(codec, read(codec, plain, kind), kind) == plain


def test_a_variant_is_written_with_its_tag_unless_its_own_class_is_asked_for(codec, types):
    assert written(codec, types.TextContent("t")) == TEXT
    assert written(codec, types.TextContent("t"), types.TextContent) == {"text": "t"}


@pytest.mark.parametrize(("plain", "title"), [({"title": None}, None), ({}, UNSET), ({"title": 7}, UNSET)])
def test_only_null_clears_a_patch_field(codec, types, plain, title):
    assert read(codec, {"sessionUpdate": "session_info_update"} | plain, types.SessionUpdate).title is title


@pytest.mark.parametrize(
    ("kind", "plain", "path"),
    [
        (
            v1.NewSessionRequest,
            {"cwd": "/", "mcpServers": [{"name": "n", "command": "/c"}]},
            "$.mcpServers[0].args",
        ),
        (v1.McpServer, {"type": "ftp", "name": "n", "command": "/c", "args": [], "env": []}, "$.type"),
        (v1.McpServer, {"name": "n", "url": "u", "headers": []}, "$.command"),
        (v1.SessionUpdate, {"sessionUpdate": "future_kind"}, "$.sessionUpdate"),
        (v1.PromptResponse, {"stopReason": "error"}, "$.stopReason"),
        (v1.PromptResponse, {"stop_reason": "end_turn"}, "$.stopReason"),
        (
            v1.SetSessionConfigOptionRequest,
            {"sessionId": "s", "configId": "c", "type": "boolean", "value": "on"},
            "$.value",
        ),
    ],
)
def test_v1_refuses(kind, plain, path):
    with refused(path):
        read(V1, plain, kind)


def test_a_known_tag_with_a_bad_payload_never_falls_to_another_variant(codec, types):
    with refused("$.text"):
        read(codec, {"type": "text"}, types.ContentBlock)


@needs(PROTOCOL_V2)
@pytest.mark.parametrize(
    ("value", "path"),
    [
        (v2.OtherContentBlock(type="text", extra={"text": "t"}), "$.prompt[0].type"),
        (v2.OtherContentBlock(type="_acme", extra={"type": "text"}), "$.prompt[0].type"),
    ],
)
def test_a_catch_all_cannot_pose_as_a_known_variant(value, path):
    with refused(path, EncodeError):
        V2.encode(v2.PromptRequest(session_id="s", prompt=[value]))
