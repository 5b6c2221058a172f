"""Unknown keys: dropped by default, and kept for proxies."""

import json

import attrs
import pytest
from support import PROMPT, V1, line, needs, read, written

from acp_schema import Codec, Connection, Request, unknown_keys, v1


@pytest.fixture
def keeping(types):
    return Codec(types, keep_unknown=True)


def test_unknown_keys_are_dropped_by_default(codec, types):
    value = read(codec, {"sessionId": "s", "models": {"a": 1}}, types.NewSessionResponse)

    assert written(codec, value) == {"sessionId": "s"}


def test_unknown_keys_of_a_result_are_written_back(keeping, types):
    client, answer = Connection(keeping, side="client"), line(id=0, result={"sessionId": "s", "models": {}})
    client.send(Request(0, "session/new", types.NewSessionRequest(cwd="/")))

    assert Connection(keeping, side="agent").send(*client.receive(answer)) == answer


def test_unknown_keys_survive_at_any_depth_and_through_evolve(keeping, types):
    block = {"type": "text", "text": "t", "a": None, "annotations": {"b": [2**70], "\ud83d": 1}}
    plain = {"sessionId": "s", "prompt": [block], "c": None}

    value = attrs.evolve(read(keeping, plain, types.PromptRequest), session_id="other")

    assert written(keeping, value) == plain | {"sessionId": "other"}


@needs(PROMPT)
def test_unknown_keys_survive_with_system_prompt(keeping, types):
    request = read(keeping, {"cwd": "/", "mcpServers": [], "a": None}, types.NewSessionRequest)

    assert written(keeping, request.with_system_prompt(types.SystemPrompt([])))["a"] is None


def test_a_gated_field_is_an_unknown_key_and_so_is_kept():
    codec = Codec(v1, features=[], keep_unknown=True)
    plain = {"cwd": "/", "mcpServers": [], "systemPrompt": {"mode": "append", "content": []}}

    assert written(codec, read(codec, plain, v1.NewSessionRequest)) == plain


def test_unknown_keys_change_neither_equality_nor_repr():
    value = Codec(v1, keep_unknown=True).decode(json.dumps({"text": "t", "a": 1}), v1.TextContent)

    assert (value, repr(value)) == (v1.TextContent("t"), "TextContent(text='t')")
    assert written(V1, value) == {"type": "text", "text": "t"}


def test_the_kept_keys_can_be_read_and_a_tag_is_none_of_them(keeping, codec, types):
    plain = {"type": "text", "text": "t", "a": [1]}

    for kind in (types.TextContent, types.ContentBlock):
        assert unknown_keys(read(keeping, plain, kind)) == {"a": [1]}
        assert unknown_keys(read(codec, plain, kind)) == {}
