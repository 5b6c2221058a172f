"""What each rule accepts and refuses, in reading and in writing. The tables come from the specification."""

import pytest
from support import PROTOCOL_V2, read, refused, written

from acp_schema import Codec, EncodeError, v1, v2

V1, V2 = (Codec(types, features=["unstable", PROTOCOL_V2]) for types in (v1, v2))


class Refused(str):
    """The path at which a row fails."""


SAME = object()
"""A row is written back as it came. Other rows that are accepted give the keys that are written."""


def table(codecs, name, base, *rows):
    """Each row is the keys to add to `base`, and what becomes of them."""
    return [
        pytest.param(codec, name, base, keys, outcome, id=f"v{codec.version}-{name}-{keys!a:.70}")
        for codec in codecs
        for keys, outcome in rows
    ]


def bounds(codecs, name, base, key, low, high, *, lenient=False):
    outside = {} if lenient else Refused(f"$.{key}")
    accepted = [({key: value}, SAME) for value in (low, high)]
    return table(codecs, name, base, *accepted, *(({key: bad}, outside) for bad in (low - 1, high + 1, True)))


PROMPT = {"sessionId": "s", "prompt": [{"type": "text", "text": "t"}]}
OPTION = {"optionId": "o", "name": "n", "kind": "allow_once"}
QUESTIONS = [
    {"mode": "url", "message": "m", "elicitationId": "e", "url": "file:///a"},
    {"mode": "form", "message": "m", "requestedSchema": {"type": "object", "properties": {}}},
    {"mode": "_acme", "message": "m"},
]
ERROR = {"code": -32603, "message": "m"}
TITLED = {"anyOf": [{"const": "a", "title": "A"}]}

LENGTH = [
    *table(
        [V2],
        "PromptRequest",
        PROMPT,
        ({"idempotencyKey": "k"}, SAME),
        ({"idempotencyKey": "k" * 255}, SAME),
        ({"idempotencyKey": "🙂" * 255}, SAME),
        ({"idempotencyKey": ""}, Refused("$.idempotencyKey")),
        ({"idempotencyKey": "k" * 256}, Refused("$.idempotencyKey")),
    ),
    *table(
        [V2],
        "RequestPermissionRequest",
        {"sessionId": "s", "title": "t"},
        ({"options": [OPTION]}, SAME),
        ({"options": []}, Refused("$.options")),
    ),
    *table(
        [V1],
        "RequestPermissionRequest",
        {"sessionId": "s", "toolCall": {"toolCallId": "c"}},
        ({"options": []}, SAME),
    ),
    *table([V2], "PromptRequest", {"sessionId": "s"}, ({"prompt": []}, SAME)),
]

RANGE = [
    *bounds([V1, V2], "Error", {"message": "m"}, "code", -(2**31), 2**31 - 1),
    *bounds([V1, V2], "CancelRequestNotification", {}, "requestId", -(2**63), 2**63 - 1),
    *bounds([V1, V2], "UsageUpdate", {"size": 1}, "used", 0, 2**64 - 1),
    *bounds([V2], "TerminalSize", {"rows": 1}, "cols", 1, 65535),
    *bounds([V2], "TerminalSize", {"cols": 1}, "rows", 1, 65535),
    *bounds(
        [V2],
        "InitializeRequest",
        {"info": {"name": "n", "version": "1"}, "capabilities": {}},
        "protocolVersion",
        0,
        65535,
    ),
    *bounds([V1], "ToolCallLocation", {"path": "/a"}, "line", 0, 2**32 - 1, lenient=True),
    *bounds([V2], "ToolCallLocation", {"path": "/a"}, "line", 1, 2**32 - 1, lenient=True),
]

EITHER_SCOPE = [
    ({"sessionId": "s"}, SAME),
    ({"sessionId": "s", "toolCallId": "c"}, SAME),
    ({"requestId": 1}, SAME),
    ({}, Refused("$.sessionId")),
    ({"toolCallId": "c"}, Refused("$.sessionId")),
    ({"sessionId": None}, Refused("$.sessionId")),
]
SESSION_PREFERRED = [
    ({"sessionId": "s", "requestId": 1}, {"sessionId": "s"}),
    ({"sessionId": 5, "requestId": 1}, {"requestId": 1}),
    ({"toolCallId": "c", "requestId": 1}, {"requestId": 1}),
    ({"requestId": None}, SAME),
]
EXCLUSIVE = [
    ({"sessionId": "s", "requestId": 1}, Refused("$.sessionId")),
    ({"sessionId": None, "requestId": 1}, Refused("$.sessionId")),
    ({"sessionId": "s", "requestId": None}, Refused("$.sessionId")),
    ({"toolCallId": "c", "requestId": 1}, Refused("$.toolCallId")),
    ({"requestId": None}, Refused("$.requestId")),
]
SCOPED = [
    *(row for base in QUESTIONS for row in table([V1, V2], "CreateElicitationRequest", base, *EITHER_SCOPE)),
    *(
        row
        for base in QUESTIONS[:2]
        for row in table([V1], "CreateElicitationRequest", base, *SESSION_PREFERRED)
    ),
    *(row for base in QUESTIONS for row in table([V2], "CreateElicitationRequest", base, *EXCLUSIVE)),
]

NEEDS = table(
    [V1, V2],
    "MessageMcpRequest",
    {"serverId": "a", "requestId": "r", "method": "tools/list"},
    ({}, SAME),
    ({"sessionId": "s"}, SAME),
    ({"sessionId": "s", "toolCallId": "c"}, SAME),
    ({"toolCallId": None}, {}),
    ({"toolCallId": "c"}, Refused("$.sessionId")),
    ({"toolCallId": "c", "sessionId": None}, Refused("$.sessionId")),
)

OPTIONAL_TAG = table(
    [V1, V2],
    "StateUpdate",
    {"state": "idle"},
    ({}, SAME),
    ({"stopReason": None}, {}),
    ({"stopReason": 5}, {}),
    ({"error": ERROR}, {}),
    ({"stopReason": "error", "error": ERROR}, SAME),
    ({"stopReason": "end_turn", "error": ERROR}, {"stopReason": "end_turn"}),
    ({"stopReason": "end_turn", "more": 1}, {"stopReason": "end_turn"}),
    ({"stopReason": "_acme", "more": None, "error": 5}, SAME),
)

NO_TAG = [
    *table(
        [V1],
        "McpServer",
        {"name": "n", "command": "c", "args": [], "env": []},
        ({}, SAME),
        ({"type": "stdio"}, {}),
        ({"type": "_acme"}, Refused("$.type")),
        ({"type": None}, Refused("$.type")),
        ({"type": "http", "headers": []}, Refused("$.url")),
    ),
    *table(
        [V1],
        "AuthMethod",
        {"id": "i", "name": "n"},
        ({}, SAME),
        ({"type": "terminal"}, SAME),
        ({"type": "_acme"}, {}),
        ({"type": None}, {}),
        ({"type": "terminal", "args": 5}, Refused("$.args")),
    ),
    *(
        row
        for name, base in (
            ("SetSessionConfigOptionRequest", {"sessionId": "s"}),
            ("InitialSessionConfigOption", {}),
        )
        for row in table(
            [V1],
            name,
            {**base, "configId": "c"},
            ({"value": "on"}, SAME),
            ({"type": "_acme", "value": "on"}, {"value": "on"}),
            ({"type": "boolean", "value": True}, SAME),
            ({"type": "boolean", "value": "on"}, Refused("$.value")),
            ({"value": True}, Refused("$.value")),
        )
    ),
    *table(
        [V1, V2],
        "MultiSelectItems",
        {},
        (TITLED, SAME),
        ({"type": "string", "enum": ["a"]}, SAME),
        ({"type": "_acme", **TITLED}, SAME),
        ({}, Refused("$.anyOf")),
    ),
    *table([V1], "MultiSelectItems", TITLED, ({"type": 5}, {})),
    *table([V2], "MultiSelectItems", TITLED, ({"type": 5}, Refused("$.type"))),
]

RESCUES = [
    *table([V1], "MultiSelectItems", TITLED, ({"type": "string"}, {}), ({"type": "string", "enum": 5}, {})),
    *table([V1, V2], "MultiSelectItems", {}, ({"type": "string"}, Refused("$.enum"))),
    *table([V2], "MultiSelectItems", TITLED, ({"type": "string"}, Refused("$.enum"))),
]


def rows(cases):
    return pytest.mark.parametrize(("codec", "name", "base", "keys", "outcome"), cases)


def check(codec, name, base, keys, outcome):
    kind, plain = getattr(codec.types, name), base | keys
    if isinstance(outcome, Refused):
        with refused(outcome):
            read(codec, plain, kind)
    else:
        assert written(codec, read(codec, plain, kind), kind) == (
            plain if outcome is SAME else base | outcome
        )


@rows(LENGTH)
def test_a_length_holds_at_its_minimum_and_its_maximum(codec, name, base, keys, outcome):
    check(codec, name, base, keys, outcome)


@rows(RANGE)
def test_an_integer_keeps_to_its_range(codec, name, base, keys, outcome):
    check(codec, name, base, keys, outcome)


@rows(SCOPED)
def test_a_scope_is_needed_and_in_v2_is_exclusive(codec, name, base, keys, outcome):
    check(codec, name, base, keys, outcome)


@rows(NEEDS)
def test_a_tool_call_id_needs_a_session_id(codec, name, base, keys, outcome):
    check(codec, name, base, keys, outcome)


@rows(OPTIONAL_TAG)
def test_an_optional_tag_decides_which_keys_count(codec, name, base, keys, outcome):
    check(codec, name, base, keys, outcome)


@rows(NO_TAG)
def test_an_untagged_variant_takes_only_the_tags_that_it_may(codec, name, base, keys, outcome):
    check(codec, name, base, keys, outcome)


@rows(RESCUES)
def test_titled_items_rescue_a_broken_tagged_variant_only_in_v1(codec, name, base, keys, outcome):
    check(codec, name, base, keys, outcome)


URL = {"message": "m", "elicitation_id": "e", "url": "file:///a"}


@pytest.mark.parametrize(
    ("codec", "value", "path"),
    [
        (V2, v2.PromptRequest(session_id="s", prompt=[], idempotency_key=""), "$.idempotencyKey"),
        (V2, v2.PromptRequest(session_id="s", prompt=[], idempotency_key="k" * 256), "$.idempotencyKey"),
        (V2, v2.TerminalSize(cols=0, rows=1), "$.cols"),
        (V1, v1.ElicitationUrlMode(**URL), "$.sessionId"),
        (V2, v2.ElicitationUrlMode(**URL, session_id="s", request_id=1), "$.sessionId"),
        (V2, v2.ElicitationUrlMode(**URL, tool_call_id="c", request_id=1), "$.toolCallId"),
        (
            V1,
            v1.MessageMcpRequest(server_id="a", request_id="r", method="m", tool_call_id="c"),
            "$.sessionId",
        ),
    ],
)
def test_a_value_that_breaks_a_rule_is_not_written(codec, value, path):
    with refused(path, EncodeError):
        codec.encode(value)
