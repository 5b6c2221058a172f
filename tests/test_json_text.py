"""What orjson alone would get wrong."""

import gc
import json
import tracemalloc

import pytest
from strategies import classes_of
from support import V1, chunk, line, nested, notification_class, refused, update_line

from acp_schema import AcpError, Connection, DecodeError, EncodeError, Invalid, Notification, v1
from acp_schema._json.writing import TYPED_DEPTH
from acp_schema._model import shapes

EXACT = [
    "\ud83d",
    {"\udc00": "\ud83d!"},
    2**64,
    -(2**63) - 1,
    10**40 + 1,
    10**400 + 1,
    1e19,
    ["c++", 2**64 + 1],
    [{"n": n} for n in range(300)] + [{"n": 2**64 + 1}],
    {"padding": "x" * 3000, "n": [2**64 + 1]},
]


@pytest.mark.parametrize("item", EXACT, ids=range(len(EXACT)))
def test_free_form_json_survives_a_relay_exactly(client, agent, item):
    lines = [
        update_line(chunk("t", _meta={"a": item})),
        update_line({"sessionUpdate": "tool_call_update", "toolCallId": "c", "rawInput": item}),
        line(method="_acme/x", params=[item]),
        line(id=1, result=item),
        line(id=1, error={"code": 1, "message": "m", "data": item}),
    ]
    for original in lines:
        for message in client.receive(original * 5):  # Often enough for the shortcuts to take over.
            assert canonical(agent.send(message)) == canonical(original)


def canonical(text):
    """Unlike `==`, this tells an integer from a double."""
    return json.dumps(json.loads(text), sort_keys=True)


def test_a_lone_surrogate_survives_in_typed_text(codec, types, agent, client):
    value = types.TextContent("a\ud83d")

    assert codec.encode(value) == b'{"type":"text","text":"a\\ud83d"}'
    assert codec.decode(codec.encode(value), types.ContentBlock) == value
    assert codec.decode('{"text":"a\ud83d"}', types.TextContent) == value
    [message] = client.receive(agent.text_stream("\udc00")("a\ud83d"))
    assert (message.params.session_id, message.params.update.content) == ("\udc00", value)


@pytest.mark.parametrize("prefix", [b"", b'"\\ud83d",'])
@pytest.mark.parametrize("item", [b"NaN", b"-Infinity", b"1e999", b"01", b"'a'", b'"\t"'])
def test_the_exact_detour_accepts_nothing_that_is_not_json(prefix, item):
    with pytest.raises(DecodeError) as caught:
        V1.decode(b"[%b%b]" % (prefix, item), list)

    assert caught.value.code == -32700


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-32"])
def test_only_utf_8_is_read(encoding):
    with refused("$"):
        V1.decode('["\\ud83d"]'.encode(encoding), list)


def test_invalid_utf_8_gets_a_short_message_that_says_so():
    with refused("$", match=r"^\$: invalid UTF-8 at byte 50009: found '\\xff'$"):
        V1.decode(b'{"text":"' + b"a" * 50_000 + b'\xff"}', v1.TextContent)


@pytest.mark.parametrize(
    "data", [b'\xef\xbb\xbf{"text":"t"}', '\ufeff{"text":"t"}', memoryview(b'{"text":"t"}\r\n')]
)
def test_a_document_may_have_a_bom_or_a_line_ending(data):
    assert V1.decode(data, v1.TextContent) == v1.TextContent("t")


@pytest.mark.parametrize("padding", ["", "x" * 3000])
@pytest.mark.parametrize("siblings", [0, 20])
def test_reading_and_writing_have_the_same_limit_on_nesting(codec, types, agent, client, padding, siblings):
    def at_depth(depth):
        meta = {"padding": padding, "a": [*range(siblings), nested(depth - 4)]}
        update = types.AgentMessageChunk(types.TextContent("t"), message_id="m", meta=meta)
        message = Notification("session/update", notification_class(types)(session_id="s", update=update))
        return message, update_line(chunk("t", _meta=meta))

    message, text = at_depth(254)
    assert client.receive(text * 5) == client.receive(agent.send(message) * 5) == [message] * 5

    message, text = at_depth(255)
    [invalid] = client.receive(text)
    assert "limit of 254 levels" in invalid.error.reason
    with pytest.raises(EncodeError, match="limit of 254 levels"):
        agent.send(message)


def test_nested_objects_have_that_limit_too():
    fits, too_deep = (nested(depth, '{"a":', '{"a":1}', "}") for depth in (254, 255))
    gc.collect()

    assert V1.decode(V1.encode(fits), dict) == V1.structure(fits, dict) == fits
    for attempt in (V1.encode, lambda it: V1.structure(it, dict), lambda it: V1.decode(json.dumps(it), dict)):
        with pytest.raises(AcpError, match="limit of 254 levels"):
            attempt(too_deep)


def test_reading_and_writing_have_the_same_limit_on_digits():
    assert V1.encode(V1.decode(b"9" * 4300, object)) == b"9" * 4300
    with refused("$", match="limit of 4300 digits"):
        V1.decode(b"9" * 4301, object)
    with refused("$", EncodeError, "limit of 4300 digits"):
        V1.encode(10**4300)


def test_queued_output_holds_no_spare_memory(codec, types, agent, client):
    update = types.AgentMessageChunk(types.TextContent("t"), message_id="m")
    params, say = notification_class(types)(session_id="s", update=update), agent.text_stream("s")
    writers = [
        lambda: codec.encode(params),
        lambda: agent.notify(params),
        lambda: agent.notify({}, "_acme/x"),
        lambda: say("t"),
        lambda: client.receive(b"42\n")[0].reply,
    ]
    for write in writers:
        write()
        tracemalloc.start()
        queue = [write() for _ in range(500)]
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        assert held < 400 * len(queue)


RUN = b"A" * 2**21


@pytest.mark.parametrize(
    "params",
    [
        b'["%b"]',
        b'{"a":[1,{"b":"%b"}],"c":"d"}',
        b'{"%b":1}',
        b'{"a":"%b","a":1}',
        b'["\\"%b"]',
        b'["%b\\""]',
        b'["\\u0041%b\\n"]',
        b'["%b\xc3\xa9"]',
        b'["%b\\ud83d"]',
        b'["%b",18446744073709551617]',
    ],
)
def test_a_very_long_string_is_read_like_any_other(params):
    text = b'{"jsonrpc":"2.0","method":"_acme/x","params":%b}\n' % (params % RUN)

    assert Connection(V1, side="agent").receive(text) == [Notification("_acme/x", json.loads(params % RUN))]
    assert V1.decode(params % RUN, object) == json.loads(params % RUN)


@pytest.mark.parametrize("params", [b'["%b\x01"]', b'["%b\xff"]', b'["%b\\x"]', b'["a",%b,"b"]', b'["%b",]'])
def test_a_very_long_string_is_checked_like_any_other(params):
    text = b'{"jsonrpc":"2.0","method":"_acme/x","params":%b}\n' % (params % RUN)
    [invalid] = Connection(V1, side="agent").receive(text)

    assert isinstance(invalid, Invalid)
    assert invalid.error.code == -32700


@pytest.mark.parametrize("number", [2**63 + 1, 2**64 + 1, -(2**63) - 1, 10**30 + 1])
def test_a_long_integer_stays_exact_where_a_field_takes_any_number(codec, types, number):
    for kind, plain in [
        (types.CreateElicitationResponse, {"action": "accept", "content": {"n": number}}),
        (types.Cost, {"amount": number, "currency": "c"}),
    ]:
        assert canonical(codec.encode(codec.decode(json.dumps(plain), kind))) == canonical(json.dumps(plain))


@pytest.mark.parametrize("text", ['{"text":"t"}', b'{"text":"t"}'])
def test_a_subclass_of_text_or_bytes_decodes(text):
    assert V1.decode(type("Sub", (type(text),), {})(text), v1.TextContent) == v1.TextContent("t")


def test_the_protocols_own_structure_keeps_to_what_the_writer_assumes_of_it(codec):
    def depth(shape):
        match shape:
            case shapes.Object(cls):
                assert all(
                    len(field.key) >= 2 and field.key.isidentifier() for field in shapes.fields_of(cls)
                )
                return 1 + max((depth(field.shape) for field in shapes.fields_of(cls)), default=0)
            case shapes.Array(inner) | shapes.Map(inner):
                return 1 + depth(inner)
        return max(map(depth, list(shapes.parts_of(shape))[1:]), default=0)

    assert max(depth(shapes.Object(cls)) for cls in classes_of(codec)) <= TYPED_DEPTH
