"""What is tolerated, how much is lost, and how a caller hears of it."""

import pytest
from support import PROMPT, V1, chunk, read, refused, update_line

from acp_schema import Codec, Connection, Recovery, v1


def test_a_malformed_capability_is_not_advertised_and_the_handshake_succeeds():
    plain = {"protocolVersion": 1, "agentCapabilities": {"sessionCapabilities": {"list": True, "close": {}}}}
    sessions = read(V1, plain, v1.InitializeResponse).agent_capabilities.session_capabilities

    assert sessions == v1.SessionCapabilities(close=v1.SessionCloseCapabilities())


def test_each_loss_is_reported_with_its_path_and_reason(codec, types):
    locations = [None, {"path": "/a", "line": -1}, {"path": 1}, {"path": "/b"}]
    plain = {"toolCallId": "c", "locations": locations, "_meta": []}
    heard = []

    update = read(codec, plain, types.ToolCallUpdate, heard.append)

    kept = [types.ToolCallLocation(path="/a"), types.ToolCallLocation(path="/b")]
    assert update == types.ToolCallUpdate(tool_call_id="c", locations=kept)
    assert [(recovery.action, recovery.path) for recovery in heard] == [
        ("skipped", "$.locations[0]"),
        ("defaulted", "$.locations[1].line"),
        ("skipped", "$.locations[2]"),
        ("defaulted", "$._meta"),
    ]
    assert heard[2] == Recovery("skipped", "$.locations[2]", "path: expected a string, found the number 1")


def test_a_loss_is_reported_beside_free_form_json_that_is_read_twice(codec, types):
    heard = []
    read(codec, {"toolCallId": "c", "title": 1, "rawInput": 2**70}, types.ToolCallUpdate, heard.append)

    assert [recovery.path for recovery in heard] == ["$.title"]


def test_a_connection_reports_a_loss_on_every_line_that_has_it(codec):
    heard = []
    connection = Connection(codec, side="client", on_recovery=heard.append)

    connection.receive(update_line(chunk("clean")) * 4 + update_line(chunk("t", _meta=1)) * 5)

    assert [recovery.path for recovery in heard] == ["$.params.update._meta"] * 5


def test_a_required_lenient_list_may_be_garbage_but_not_missing():
    assert read(V1, {"entries": None}, v1.Plan).entries == []
    with refused("$.entries"):
        read(V1, {}, v1.Plan)


def test_null_is_an_empty_list_only_where_the_protocol_says_so():
    assert read(V1, {"cwd": "/", "mcpServers": None}, v1.NewSessionRequest).mcp_servers == []
    with refused("$.prompt"):
        read(V1, {"sessionId": "s", "prompt": None}, v1.PromptRequest)


def test_an_unknown_v1_tool_kind_is_other():
    assert read(V1, {"toolCallId": "c", "kind": "teleport"}, v1.ToolCallUpdate).kind == "other"
    assert read(V1, {"toolCallId": "c", "kind": 7}, v1.ToolCallUpdate).kind is None


def test_defaults_are_not_shared_between_values():
    first, second = (read(V1, {"protocolVersion": 1}, v1.InitializeResponse) for _ in range(2))
    first.auth_methods.append("changed")
    first.agent_capabilities.prompt_capabilities.image = True

    assert second == v1.InitializeResponse(protocol_version=1)


def test_the_reports_for_one_message_are_capped_and_the_last_counts_the_rest(codec, types):
    heard = []
    read(codec, {"toolCallId": "c", "locations": [0] * 5000}, types.ToolCallUpdate, heard.append)

    assert [recovery.path for recovery in heard] == [f"$.locations[{index}]" for index in range(100)]
    assert heard[-1].reason == "expected an object, found the number 0 (and 4900 more)"


@pytest.mark.parametrize(
    ("prompt", "keep_unknown", "reports"), [({}, False, 1), (None, False, 0), ({}, True, 0)]
)
def test_a_field_that_is_dropped_for_its_flag_is_heard_of(prompt, keep_unknown, reports):
    heard, codec = [], Codec(v1, features=[], keep_unknown=keep_unknown)
    request = read(
        codec, {"cwd": "/", "mcpServers": [], "systemPrompt": prompt}, v1.NewSessionRequest, heard.append
    )

    assert request.system_prompt is None
    assert (
        heard == [Recovery("defaulted", "$.systemPrompt", f"this field needs the feature {PROMPT}")] * reports
    )
