"""JSON-RPC: envelopes, ids, methods and pending requests."""

import json

import pytest
from support import V1, chunk, lacks, line, needs, notification_class, refused, update_line

from acp_schema import (
    Connection,
    EncodeError,
    ErrorResponse,
    FeatureError,
    Invalid,
    Notification,
    Request,
    Response,
    v1,
)

PROXY_CHAINS = "unstable_proxy_chains"


def reply_to(connection, text):
    """The id and the code that a bad line is answered with, or `None`."""
    [invalid] = connection.receive(text)
    assert invalid.line == text.rstrip()
    reply = invalid.reply and json.loads(invalid.reply)
    return reply and (reply["id"], reply["error"]["code"])


def test_a_request_and_its_typed_result(client, agent, types):
    id, sent = client.request(types.ListSessionsRequest(cwd="/r"))
    assert sent == b'{"jsonrpc":"2.0","id":0,"method":"session/list","params":{"cwd":"/r"}}\n'
    assert client.pending == {id: "session/list"}

    [request] = agent.receive(sent)
    assert request == Request(id, "session/list", types.ListSessionsRequest(cwd="/r"))

    answer = agent.respond(request, types.ListSessionsResponse(sessions=[]))
    assert answer == b'{"jsonrpc":"2.0","id":0,"result":{"sessions":[]}}\n'

    [response] = client.receive(answer)
    assert (response, response.method) == (
        Response(id, types.ListSessionsResponse(sessions=[])),
        "session/list",
    )
    assert client.pending == {}


def test_an_error_ends_its_request(client, agent, types):
    id, sent = client.request(types.ListSessionsRequest())
    error = types.Error(code=-32000, message="Sign in.")
    answer = agent.fail(*agent.receive(sent), error)
    [failure] = client.receive(answer)

    assert answer == b'{"jsonrpc":"2.0","id":0,"error":{"code":-32000,"message":"Sign in."}}\n'
    assert (failure, failure.method, client.pending) == (ErrorResponse(id, error), "session/list", {})


def test_a_text_stream_writes_whole_lines(agent, types):
    assert json.loads(agent.text_stream("s", message_id="m")('"é"\n')) == json.loads(
        update_line(chunk('"é"\n'))
    )
    thought = agent.text_stream("s", chunk=types.AgentThoughtChunk, message_id="m", meta={"a": 1})("t")
    expected = chunk("t", sessionUpdate="agent_thought_chunk", _meta={"a": 1})
    assert json.loads(thought) == json.loads(update_line(expected))


def test_only_v2_makes_up_a_message_id_and_one_for_each_stream(codec, agent):
    say, other = agent.text_stream("s"), agent.text_stream("s")
    ids = [json.loads(text)["params"]["update"].get("messageId") for text in (say("a"), say("b"), other("a"))]

    assert ids == [None] * 3 if codec.version == 1 else ids[0] == ids[1] != ids[2]


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        (b"Welcome to your shell!\n", (None, -32700)),
        (b'{"jsonrpc":"2.0","id":1,"method":"session/list","params":{\n', (None, -32700)),
        (b"42\n", (None, -32600)),
        (b"{}\n", (None, -32600)),
        (b"[]\n", (None, -32600)),
        (b"[" + line(id=1, method="session/list").strip() + b"]\n", (None, -32600)),
        (b'{"id":1,"method":"session/list"}\n', (None, -32600)),
        (line(jsonrpc="1.0", id=1, method="session/list"), (None, -32600)),
        (line(id=1, method=7), (None, -32600)),
        (line(id=True, method="session/list"), (None, -32600)),
        (line(id=1.5, method="session/list"), (None, -32600)),
        (line(id=2**63, method="session/list"), (None, -32600)),
        (line(id=[], method="session/list"), (None, -32600)),
        (line(id=1, method="session/teleport"), (1, -32601)),
        (line(id=1, method="$/cancel_request"), (1, -32601)),
        (line(id="a", method="session/request_permission"), ("a", -32601)),
        (line(id=1, method="session/new"), (1, -32602)),
        (line(id=1, method="session/list", params=[]), (1, -32602)),
        (line(method="session/teleport"), None),
        (line(method="session/cancel", params={}), None),
        (line(id=1), None),
        (line(result={}), None),
        (line(id=1, result={}, error={}), None),
        (line(id=1, error="broken"), None),
    ],
)
def test_a_bad_line_gets_the_right_reply_and_the_stream_goes_on(agent, text, reply):
    assert reply_to(agent, text) == reply
    assert agent.receive(line(method="_acme/x")) == [Notification("_acme/x")]


@pytest.mark.parametrize(
    "codes", [b"\x1b]1337;CurrentDir=/r\x07", b"\x1b[0m", b"\x1b]0;t\x1b\\\x1b(B\x1b[?2004l\r", b"\x1b[1m "]
)
def test_terminal_escape_codes_ahead_of_an_answer_are_skipped_and_reported(codec, codes):
    heard = []
    client = Connection(codec, side="client", on_recovery=heard.append)
    id, _ = client.request({}, "_a")

    assert client.receive(codes + line(id=id, result=1)) == [Response(id, 1)]
    assert client.pending == {}
    [recovery] = heard
    assert (recovery.action, recovery.path) == ("skipped", "$")
    assert r"\x1b" in recovery.reason


@pytest.mark.parametrize("prefix", [b"\x1b[32msent:\x1b[0m ", b"\x1b]0;never ends ", b"\x07"])
def test_any_other_prefix_is_shown_escaped_and_what_follows_is_not_run(agent, prefix):
    [invalid] = agent.receive(prefix + line(id=1, method="session/list"))

    assert invalid.error.code == -32700
    assert ascii(prefix.decode())[1:-1] in str(invalid.error)


def test_a_protocol_version_that_is_a_date_is_named(agent):
    [invalid] = agent.receive(line(id=1, method="initialize", params={"protocolVersion": "2024-11-05"}))

    assert (invalid.error.code, invalid.error.path) == (-32602, "$.params.protocolVersion")


def test_a_bad_update_is_one_error_with_its_path():
    client = Connection(V1, side="client")
    [invalid] = client.receive(update_line({"sessionUpdate": "usage_update", "used": None, "size": 10}))

    assert str(invalid.error) == "$.params.update.used: expected an integer, found null"


def test_an_unknown_v1_update_keeps_its_line_for_a_proxy_to_forward():
    assert reply_to(Connection(V1, side="client"), update_line({"sessionUpdate": "future_kind"})) is None


def test_ids_are_echoed_unchanged_and_only_v1_allows_null(codec, agent):
    for id in [0, "0", *[None] * (codec.version == 1)]:
        [request] = agent.receive(line(id=id, method="_acme/x"))
        assert agent.respond(request, None) == line(id=id, result=None)
    if codec.version == 2:
        assert reply_to(agent, line(id=None, method="_acme/x")) == (None, -32600)


def test_an_extension_is_untouched_and_extra_envelope_keys_are_ignored(agent, client):
    [message] = agent.receive(line(method="_v/ping", params={"a": 1}, type="x"))

    assert message == Notification("_v/ping", {"a": 1})
    assert client.send(message) == line(method="_v/ping", params={"a": 1})
    assert client.notify(None, "_v/ping") == line(method="_v/ping")


def test_an_unregistered_extension_may_be_given_typed_values(agent, types):
    text, plain = types.TextContent("t"), {"type": "text", "text": "t"}

    assert agent.notify(text, "_v/x") == line(method="_v/x", params=plain)
    assert agent.respond(Request(1, "_v/x"), text) == line(id=1, result=plain)


@pytest.mark.parametrize("members", [{}, {"params": None}])
def test_missing_params_are_an_empty_object(agent, types, members):
    [request] = agent.receive(line(id=1, method="session/list", **members))

    assert request.params == types.ListSessionsRequest()


def test_a_null_result_is_the_empty_response():
    agent = Connection(V1, side="agent")
    id, _ = agent.request(v1.WriteTextFileRequest(session_id="s", path="/a", content=""))

    assert agent.receive(line(id=id, result=None)) == [Response(id, v1.WriteTextFileResponse())]


def test_an_answer_to_no_request_is_plain_json(client, types):
    client.send(Request(0, "session/list", types.ListSessionsRequest()))
    [response] = client.receive(line(id="0", result={"sessions": []}))

    assert (response.result, response.method, client.pending) == ({"sessions": []}, None, {0: "session/list"})


@pytest.mark.parametrize(
    "answer",
    [
        line(id=0, result={"stopReason": "error"}),
        line(id=0),
        line(id=0, error={"code": "x"}),
        line(jsonrpc=2, id=0, result={}),
        b'{"jsonrpc":"2.0","id":0,"result":{"a":%b}}\n' % (b"[" * 2000 + b"]" * 2000),
        b'{"jsonrpc":"2.0","result":{"a":%b},"id":0}\n' % (b"9" * 5000),
        b'{"jsonrpc":"2.0","id":0,"result":{"a":"%b"}}\n' % (b"x" * 20_000),
        b'{"jsonrpc":"2.0","result":{"a":"%b"},"id":0}\n' % (b"x" * 20_000),
        b'{"jsonrpc":"2.0","id":0,"result":{"a":"\xff"}}\n',
        b'{"jsonrpc":"2.0","result":{"a":"\xff"},"id":0}\n',
        b'{"jsonrpc":"2.0","id":0,"result":{"cut sh\n',
        b'{"jsonrpc":"2.0","result":{"a":NaN},"id":0}\n',
        b'{"jsonrpc":"2.0","result":1e400,"id":0}\n',
        b'{"jsonrpc":"2.0","result":["\\\\","\\"]}","%b"],"id":0}\n' % (b"x" * 20_000),
        b'\x1b[0m{"jsonrpc":"2.0","result":{"a":"%b"},"id":0}\n' % (b"x" * 20_000),
        b'{"id":0,"result":{}}\n',
    ],
    ids=lambda answer: str(answer[:60]),
)
@pytest.mark.parametrize("size", [7, 100_000])
def test_a_broken_answer_identifies_its_request(codec, types, answer, size):
    client = Connection(codec, side="client", max_line_bytes=10_000)
    client.request(types.PromptRequest(session_id="s", prompt=[]))
    [invalid] = (it for at in range(0, len(answer), size) for it in client.receive(answer[at : at + size]))

    assert (invalid.id, invalid.method, invalid.is_response) == (0, "session/prompt", True)
    assert client.pending == {}


@pytest.mark.parametrize("size", [7, 100_000])
@pytest.mark.parametrize("padding", [b"", b"x" * 20_000])
@pytest.mark.parametrize(
    ("answer", "left"),
    [
        (b'{"jsonrpc":"2.0","id":0,"result":{"rows":[{"name":"caf\xe9%b","id":1}', [1]),
        (b'{"jsonrpc":"2.0","result":{"rows":[{"name":"caf\xe9%b","id":1}', [0, 1]),
        (b'{"jsonrpc":"2.0","result":{"n":1e400,"name":"%b","id":1}', [0, 1]),
        (b'{"jsonrpc":"2.0","result":"%b"}{"level":"info","id":1}', [0, 1]),
        (b'{"level":"info","id":0,"msg":"hi%b"}', [0, 1]),
        (b'{"level":"error","id":0,"error":"boom%b"}', [0, 1]),
    ],
)
def test_an_inner_id_or_a_log_lines_ends_no_request(codec, answer, left, padding, size):
    client, text = Connection(codec, side="client", max_line_bytes=10_000), answer % padding + b"\n"
    client.request({}, "_a"), client.request({}, "_a")
    [invalid] = (it for at in range(0, len(text), size) for it in client.receive(text[at : at + size]))

    assert list(client.pending) == left
    assert (invalid.is_response and invalid.id is not None) == (left == [1])


@pytest.mark.parametrize("padding", [0, 400, 2**20])
def test_a_number_past_a_double_has_one_named_limit_at_any_length(client, padding):
    client.request({}, "_a")
    [invalid] = client.receive(b'{"jsonrpc":"2.0","result":[1e400,"%b"],"id":0}\n' % (b"x" * padding))

    assert invalid.error.reason == "a number is past the limit of a double, 1.8e+308"
    assert (invalid.id, invalid.reply, client.pending) == (0, None, {})


def test_a_forgotten_request_is_no_longer_pending_and_its_answer_is_plain(client, types):
    id, _ = client.request(types.ListSessionsRequest())
    client.forget(id)
    client.forget(id)
    [late] = client.receive(line(id=id, result={"sessions": []}))

    assert (client.pending, late.method, late.result) == ({}, None, {"sessions": []})


@pytest.mark.parametrize("form", [str, str.encode])
def test_a_whole_message_may_be_pretty_printed(client, form):
    text = update_line(chunk("é"))
    pretty = json.dumps(json.loads(text), indent=2, ensure_ascii=False).replace("\n", "\r\n")

    assert [client.receive_message(form(pretty)) for _ in range(4)] == client.receive(text * 4)


@pytest.mark.parametrize(
    ("data", "code"),
    [("", -32700), ("{}\n{}", -32700), ('{"method":"a\nb"}', -32700), ("[\n]", -32600), ("x" * 200, -32600)],
)
def test_what_is_not_one_whole_message_is_one_invalid(codec, data, code):
    invalid = Connection(codec, side="agent", max_line_bytes=100).receive_message(data)

    assert invalid.error.code == json.loads(invalid.reply)["error"]["code"] == code
    assert b"\n" not in invalid.line


def test_unanswered_requests_can_be_listed_when_the_stream_ends(client, types):
    first, _ = client.request(types.ListSessionsRequest())
    second, _ = client.request({}, "_acme/x")
    client.receive(line(id=first, result={"sessions": []}))

    assert client.receive(b"") == []
    assert client.pending == {second: "_acme/x"}


def test_a_fresh_id_avoids_those_that_are_pending(client):
    client.send(Request(0, "_acme/x"))

    assert client.request(None, "_acme/y")[0] == 1
    with refused("$.id", EncodeError, "pending"):
        client.send(Request(0, "_acme/y"))


@pytest.mark.parametrize(
    "members",
    [
        {
            "id": 1,
            "method": "session/prompt",
            "params": {"sessionId": "s", "prompt": [{"type": "text"}] * 10_000},
        },
        {"id": 1, "method": "\x1b" * 100_000},
        {"id": 1, "method": "session/new", "params": {"cwd": ["🙂" * 100_000]}},
        {"id": "i" * 100_000, "method": "session/teleport"},
    ],
)
def test_a_reply_is_short(agent, members):
    [invalid] = agent.receive(line(**members))

    assert len(invalid.reply) < 2000


def test_the_shortcuts_refuse_the_wrong_side_kind_or_result(client, agent, types):
    update = notification_class(types)(session_id="s", update=types.SessionInfoUpdate())
    with refused("$.method", EncodeError, "the client does not send session/update"):
        client.notify(update)
    with refused("$.params", EncodeError, "no request"):
        agent.request(update)
    with refused("$.result", EncodeError, "NewSessionResponse"):
        agent.respond(Request(1, "session/new"), types.CloseSessionResponse())
    with refused("$.method", EncodeError, "extensions start with"):
        agent.notify({}, "acme/x")


def test_either_side_may_cancel_a_request(client, agent, types):
    cancel = types.CancelRequestNotification(request_id=3)

    assert agent.receive(client.notify(cancel)) == [Notification("$/cancel_request", cancel)]
    assert client.receive(agent.notify(cancel)) == [Notification("$/cancel_request", cancel)]


@needs(PROXY_CHAINS)
@pytest.mark.parametrize(
    ("side", "handled"), [("proxy", [True, True]), ("client", [False, True]), ("agent", [True, False])]
)
def test_who_handles_what_in_a_proxy_chain(codec, side, handled):
    stream = line(id=1, method="session/list") + line(id=2, method="proxy/successor", params={"method": "m"})
    messages = Connection(codec, side=side).receive(stream)

    assert [not isinstance(message, Invalid) for message in messages] == handled


@lacks(PROXY_CHAINS)
def test_the_proxy_side_needs_its_flag(codec):
    with pytest.raises(FeatureError, match=PROXY_CHAINS):
        Connection(codec, side="proxy")


def test_the_repr_of_an_invalid_says_where_and_with_which_code(agent):
    [invalid] = agent.receive(line(id=1, method="session/new", params={"cwd": 1}))

    assert "'$.params.cwd', -32602" in repr(invalid)


@pytest.mark.parametrize(("ending", "pending"), [(b'"ts":1}', [0]), (b'"jsonrpc":"2.0"}', [])])
def test_the_end_of_an_overlong_line_tells_a_log_record_from_an_answer(codec, ending, pending):
    client = Connection(codec, side="client", max_line_bytes=100)
    client.request({}, "_acme/ping")

    [invalid] = client.receive(b'{"id":0,"error":"' + b"x" * 200) + client.receive(b'",' + ending + b"\n")

    assert (list(client.pending), invalid.is_response) == (pending, not pending)
