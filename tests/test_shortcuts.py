"""The shortcuts for `session/update` give exactly what the general path gives."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import texts, values
from support import chunk, keeping, notification_class, update_line

from acp_schema import Connection, Invalid, Notification
from acp_schema._connection import incoming

TEMPLATES = [
    update_line(update)
    for update in (
        chunk("@"),
        chunk("@", sessionUpdate="agent_thought_chunk", _meta={"a": {"b": [1]}}),
        chunk("@", unknown={"a": 1}),
        chunk("@", messageId=7),
        chunk("same", _meta={"text": "@"}),
        {"_meta": {"text": "@"}, **chunk("same")},
        chunk("same", content={"type": "text", "text": "@", "annotations": {"audience": ["user"]}}),
        chunk("same", content={"type": "_acme", "text": "@"}),
        {"sessionUpdate": "tool_call_update", "toolCallId": "c", "rawInput": "@"},
        "@",
    )
]
TEMPLATES += [
    update_line(chunk("@"), session="other"),
    update_line(chunk("same"), session="@"),
    TEMPLATES[0].replace(b"\n", b"\r\n"),
    TEMPLATES[0].replace(b'":', b'": '),
    TEMPLATES[0].replace(b'"@"', b'"@","text":"same"'),
    TEMPLATES[0].replace(b'"@"', b'"@","text" :"same"'),
    TEMPLATES[0].replace(b'"@"', b'"@","t\\u0065xt":"same"'),
    TEMPLATES[0].replace(b'"@"', b'"same","x\\"text":"@"'),
    TEMPLATES[0].replace(b"}}}}", b'}},"_meta":{"a":1}}}'),
    TEMPLATES[0].replace(b"}}}}", b'}}},"id":1}'),
]
FILLINGS = [
    b'"same"',
    b'"other"',
    b'""',
    b'"\\ud83d"',
    b'"\xff"',
    b'"a","_meta":{"b":1}',
    b'"a"},"x":{"text":"b"',
    b'\n"a"',
    b' "a"\r',
    b'"a',
    b"",
    b"null",
    b"[]",
    b"18446744073709551617",
    b"[" * 253 + b"]" * 253,
    b'{"sessionUpdate":[]}',
    b'{"sessionUpdate":"session_info_update","title":1}',
    b'{"sessionUpdate":"session_info_update"},"sessionId":"other"',
]
runs = st.tuples(st.sampled_from(TEMPLATES), st.lists(st.sampled_from(FILLINGS), max_size=4))


def outcome(codec, messages):
    """Equality leaves out the unknown keys, and takes `1.0` for `1`. What is written back does not."""
    writer = Connection(codec, side="agent")
    return [(message, None if isinstance(message, Invalid) else writer.send(message)) for message in messages]


def assert_read_as_if_alone(codec, lines, listening):
    heard, heard_alone = [], []
    connection = Connection(codec, side="client", on_recovery=heard.append if listening else None)
    for text in lines:
        # A new connection has seen no frame.
        alone = Connection(codec, side="client", on_recovery=heard_alone.append if listening else None)
        assert outcome(codec, connection.receive(text)) == outcome(codec, alone.receive(text))
    assert heard == heard_alone


@pytest.mark.parametrize("keep_unknown", [False, True])
@pytest.mark.parametrize("template", TEMPLATES, ids=range(len(TEMPLATES)))
def test_a_look_alike_line_is_read_as_if_it_came_alone(codec, template, keep_unknown):
    lines = [template.replace(b'"@"', filling) for last in FILLINGS for filling in [b'"same"'] * 4 + [last]]

    assert_read_as_if_alone(keeping(codec, keep_unknown), lines, listening=keep_unknown)


@settings(max_examples=200)
@given(runs=st.lists(runs, max_size=6), keep_unknown=st.booleans(), listening=st.booleans())
def test_any_mix_of_lines_is_read_as_if_each_came_alone(codec, runs, keep_unknown, listening):
    lines = [text.replace(b'"@"', filling) for text, ends in runs for filling in [b'"same"'] * 3 + ends]

    assert_read_as_if_alone(keeping(codec, keep_unknown), lines, listening)


@pytest.mark.parametrize("sessions", [["a"], ["a", "b", "c"]])
def test_ordinary_streams_do_take_the_shortcuts(client, monkeypatch, sessions):
    lines = [update_line(chunk(str(number)), session) for number in range(8) for session in sessions]
    client.receive(b"".join(lines))
    monkeypatch.delattr(incoming, "parse")

    assert [message.params.update.content.text for message in client.receive(b"".join(lines))][-1] == "7"


def test_messages_share_nothing_that_can_change(codec):
    client = Connection(keeping(codec), side="client")
    text = update_line(chunk("t", _meta={"a": {"b": 1}, "c": [[2**70]]}))
    for _ in range(6):
        [message] = client.receive(text)
        assert json.loads(client.send(message)) == json.loads(text)
        message.params.session_id = message.params.update.content.text = "changed"
        message.params.update.meta["a"]["b"] += 1
        message.params.update.meta["c"][0].append(2)


@settings(max_examples=200)
@given(data=st.data(), session_id=texts, token=texts)
def test_a_template_writes_what_the_general_path_writes(codec, types, data, session_id, token):
    kind = data.draw(
        st.sampled_from([types.AgentMessageChunk, types.AgentThoughtChunk, types.UserMessageChunk])
    )
    update = data.draw(values(codec, kind))
    plain = kind(types.TextContent(token), message_id=update.message_id, meta=update.meta)
    agent = Connection(codec, side="agent")

    for params in (notification_class(types)(session_id=session_id, update=it) for it in (update, plain)):
        general = b'{"jsonrpc":"2.0","method":"session/update","params":%b}\n' % codec.encode(params)
        assert agent.notify(params) == agent.send(Notification("session/update", params)) == general
    assert (
        agent.text_stream(session_id, chunk=kind, message_id=plain.message_id, meta=plain.meta)(token)
        == general
    )


def test_a_chunks_meta_is_written_as_it_is_now_however_like_the_last(codec, types, agent):
    meta = {}
    update = types.AgentMessageChunk(types.TextContent('"text":'), message_id='"text":', meta=meta)
    params = notification_class(types)(session_id='"text":', update=update)
    for item in [
        1,
        1.0,
        True,
        "1",
        [1],
        (1,),
        {"a": 1, "text": ""},
        {"text": "", "a": 1},
        2**70,
        "\ud83d",
        0.0,
        -0.0,
    ]:
        meta["a"] = item
        for update.content.text in ("\x7f\x1f\u2028é", "two", "three"):
            assert agent.notify(params).endswith(codec.encode(params) + b"}\n")
