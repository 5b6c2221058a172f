"""Users' own types: as extension methods, and around ours in their own converter."""

import dataclasses
import enum
import inspect
import json
from typing import Annotated, Any, Literal

import attrs
import cattrs
import pytest
from support import V1, line, nested, refused

from acp_schema import (
    Codec,
    Connection,
    DefaultOnError,
    DefaultOnNull,
    EncodeError,
    Request,
    Tag,
    UsageError,
    WireName,
    v1,
    wire,
)


class Scope(enum.StrEnum):
    FILE = "file"
    PROJECT = "project"


@attrs.define
class Search:
    query_text: str
    scope: Scope = Scope.FILE
    limit: Annotated[int | None, DefaultOnError, WireName("max")] = None


@attrs.frozen
class Hits:
    blocks: list[v1.ContentBlock]
    order: Literal["best", "newest"] = "best"
    total: int = attrs.field(default=0, validator=attrs.validators.ge(0))


@attrs.define
class Tree:
    children: "list[Tree]"


@pytest.fixture
def ends():
    codec = Codec(v1)
    codec.register("_acme/search", Search, Hits)
    codec.register("_acme/tree", Tree)
    return Connection(codec, side="client"), Connection(codec, side="agent")


def test_a_registered_method_is_typed_both_ways(ends):
    client, agent = ends
    hits = Hits([v1.TextContent("t")], total=1)

    id, sent = client.request(Search("q", Scope.PROJECT, 3))
    [request] = agent.receive(sent)
    answer = agent.respond(request, hits)

    assert sent == line(id=id, method="_acme/search", params={"queryText": "q", "scope": "project", "max": 3})
    assert request == Request(id, "_acme/search", Search("q", Scope.PROJECT, 3))
    assert request.params.scope is Scope.PROJECT
    assert json.loads(answer)["result"] == {
        "blocks": [{"type": "text", "text": "t"}],
        "order": "best",
        "total": 1,
    }
    assert client.receive(answer)[0].result == hits


@pytest.mark.parametrize(
    ("params", "path"), [({"queryText": None}, "queryText"), ({"queryText": "q", "scope": "all"}, "scope")]
)
def test_a_registered_type_is_checked(ends, params, path):
    [invalid] = ends[1].receive(line(id=1, method="_acme/search", params=params))

    assert (invalid.error.code, invalid.error.path) == (-32602, f"$.params.{path}")


def test_a_registered_type_may_be_lenient_and_is_checked_when_written(ends):
    client, agent = ends

    [request] = agent.receive(line(id=1, method="_acme/search", params={"queryText": "q", "max": "x"}))

    assert request.params == Search("q")
    with refused("$.params.queryText", EncodeError):
        client.request(Search(None))


def test_a_validator_that_raises_gives_an_invalid(ends):
    client, _ = ends
    id, _ = client.request(Search("q"))
    [invalid] = client.receive(line(id=id, result={"blocks": [], "total": -1}))

    assert "must be >= 0" in invalid.error.reason


@pytest.mark.parametrize("depth", [200, 500])
def test_a_recursive_type_has_the_limit_on_nesting(ends, depth):
    params = b'{"children":[' * depth + b"]}" * depth
    [invalid] = ends[1].receive(b'{"jsonrpc":"2.0","method":"_acme/tree","params":%b}\n' % params)

    assert "limit of 254 levels" in invalid.error.reason


def test_a_value_that_contains_itself_is_refused(ends):
    tree = Tree([])
    tree.children.append(tree)

    with refused("$.params", EncodeError, "contains itself"):
        ends[0].notify(tree)


def test_plain_json_has_the_same_limit():
    with pytest.raises(EncodeError, match="limit of 254 levels"):
        V1.encode(nested(255))


@pytest.mark.parametrize(
    ("method", "params", "message"),
    [
        ("session/new", Search, "a method of protocol version 1"),
        ("", Search, "the name of a method"),
        ("_acme/x", list[complex], "no JSON form"),
        ("_acme/x", dict[str, bytes], "no JSON form"),
        ("_acme/tree", Tree, "already"),
    ],
)
def test_a_bad_registration_fails_at_once(ends, method, params, message):
    with pytest.raises(UsageError, match=message):
        ends[0].codec.register(method, params)


@pytest.mark.parametrize("method", ["cursor/create_plan", "session/set_model"])
def test_a_method_without_an_underscore_works_once_it_is_registered(ends, method):
    client, agent = ends
    assert agent.receive(line(id=0, method=method))[0].error.code == -32601

    client.codec.register(method, Any, Any)
    [request] = agent.receive(client.request({"a": 1}, method)[1])

    assert request == Request(0, method, {"a": 1})
    assert client.receive(agent.respond(request, [2]))[0].result == [2]


@attrs.define(unsafe_hash=True, cache_hash=True, on_setattr=attrs.setters.NO_OP)
class Hashed:
    number: int


@attrs.define(init=False)
class Doubled:
    number: int

    def __init__(self, number):
        self.number = 2 * number


@attrs.define(slots=False)
class Stamped:
    number: int

    def __new__(cls, number):
        self = super().__new__(cls)
        self.stamp = number
        return self


@attrs.define
class Unlucky:
    number: int = attrs.field(factory=lambda: 1 // 0)


def test_a_users_class_is_built_by_its_constructor(ends):
    ends[1].codec.register("_acme/unlucky", Unlucky)
    [invalid] = ends[1].receive(line(method="_acme/unlucky"))

    assert hash(V1.structure({"number": 1}, Hashed)) == hash(Hashed(1))
    assert V1.structure({"number": 1}, Doubled).number == 2
    assert V1.structure({"number": 1}, Stamped).stamp == 1
    assert "refused by Unlucky" in invalid.error.reason


@wire(Tag("type", "circle"))
class Circle:
    size: int = 1


@wire(Tag("type", "square"))
class Square:
    size: int = 1


@attrs.define
class Named:
    name: str


@attrs.define
class Titled:
    name: str
    title: Annotated[str, WireName("t")] | None = None


@pytest.mark.parametrize(
    ("kind", "value", "plain"),
    [
        (Circle | Square | str, Square(), {"type": "square", "size": 1}),
        (str | Circle | Square, "dot", "dot"),
        (Circle | Square | list[Circle | Square], [Square()], [{"type": "square", "size": 1}]),
        (v1.ContentBlock | str, v1.TextContent("t"), {"type": "text", "text": "t"}),
        (v1.SessionUpdate | str, v1.SessionInfoUpdate(), {"sessionUpdate": "session_info_update"}),
        (Named | Titled, Named("n"), {"name": "n"}),
        (Named | Titled, Titled("n", "Dr"), {"name": "n", "t": "Dr"}),
    ],
)
def test_a_users_union_keeps_the_class_and_the_data(kind, value, plain):
    assert V1.unstructure(value, kind) == plain
    assert V1.structure(plain, kind) == value


@attrs.define
class Left:
    child: "Left | Right | None"


@attrs.define
class Right:
    child: "Left | None"


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        (Right, "need a Tag each"),
        (
            attrs.make_class("Twice", {"a_b": attrs.field(type=int), "aB": attrs.field(type=int)}),
            "same JSON key",
        ),
        (attrs.make_class("Null", {"a": attrs.field(type=Annotated[int, DefaultOnNull])}), "no list or dict"),
    ],
)
def test_a_class_that_cannot_be_read_safely_is_refused(kind, message):
    with pytest.raises(UsageError, match=message):
        V1.structure({}, kind)


def test_a_local_class_works_once_its_names_are_resolved():
    @attrs.define
    class Node:
        next: "Node | None" = None

    with pytest.raises(UsageError, match="resolve_types"):
        V1.structure({}, Node)
    attrs.resolve_types(Node, {"Node": Node})

    assert V1.structure({"next": {}}, Node) == Node(Node())


def test_a_class_that_two_methods_share_needs_the_method(ends):
    client, _ = ends
    client.request(Search("q"))
    client.notify(Tree([]))
    client.codec.register("_acme/grep", Search, Hits)
    client.codec.register("_acme/forest", Tree)

    with refused("$.params", EncodeError, "several extensions"):
        client.request(Search("q"))
    with refused("$.params", EncodeError, "several extensions"):
        client.notify(Tree([]))
    assert b"_acme/grep" in client.request(Search("q"), "_acme/grep")[1]


@attrs.define
class Saved:
    label: str
    request: v1.NewSessionRequest | None
    blocks: list[v1.ContentBlock]


def test_our_types_nest_in_a_users_converter():
    converter = cattrs.Converter()
    V1.configure(converter)
    saved = Saved("l", v1.NewSessionRequest(cwd="/"), [v1.TextContent("t")])
    plain = {
        "label": "l",
        "request": {"cwd": "/", "mcpServers": []},
        "blocks": [{"type": "text", "text": "t"}],
    }

    assert converter.unstructure(saved) == plain
    assert converter.structure(plain, Saved) == saved


def test_the_codecs_converter_has_its_checks(codec, types):
    assert codec.converter.structure({"type": "text", "text": "t"}, types.ContentBlock) == types.TextContent(
        "t"
    )
    with refused("$.text"):
        codec.converter.structure({"text": None}, types.TextContent)


def test_a_generated_hook_reads_like_one_written_by_hand():
    hook = V1.converter.get_structure_hook(v1.ToolCallLocation)

    assert inspect.getsource(hook) == STRUCTURE_TOOL_CALL_LOCATION


STRUCTURE_TOOL_CALL_LOCATION = """\
def structure_ToolCallLocation(data, notes):
    if type(data) is not dict:
        data = as_object(data)
    value = new(*A_ToolCallLocation)
    value.line = None
    value.meta = None
    value._unknown = None
    try:
        path_ = data['path']
    except KeyError:
        raise missing('a string', 'path') from None
    try:
        if type(path_) is not str:
            path_ = as_string(path_)
        value.path = path_
    except Fault as fault:
        fault.under('path')
        raise
    if len(data) > 1:
        if 'line' in data:
            line_ = data['line']
            try:
                if line_ is not None:
                    if type(line_) is not int or not 0 <= line_ <= 1073741823:
                        line_ = read_integer(line_, UINT32)
                value.line = line_
            except Fault as fault:
                recover(notes, data, 'line', fault)
        if '_meta' in data:
            meta_ = data['_meta']
            try:
                if meta_ is not None:
                    if type(meta_) is not dict:
                        meta_ = as_object(meta_)
                    notes.append(meta_)
                value.meta = meta_
            except Fault as fault:
                recover(notes, data, '_meta', fault)
    return value
"""


@wire(Tag("kind", "twin"))
class Twin: ...


@wire(Tag("kind", "twin"))
class OtherTwin: ...


@wire(Tag("kind", "single"))
class Single: ...


@pytest.mark.parametrize("params", [Twin | OtherTwin | Single, Twin | OtherTwin | list[int]])
def test_classes_that_no_tag_tells_apart_are_refused_before_a_message_comes(params):
    with pytest.raises(UsageError, match="no tag tells Twin, OtherTwin apart"):
        Codec(v1).register("_acme/twins", params)


@dataclasses.dataclass
class Paging:
    size: int = 10


@pytest.mark.parametrize(
    ("kind", "value"), [(Search | None, None), (Single | None, None), (Paging, Paging())]
)
def test_null_is_none_where_the_type_allows_that_and_otherwise_an_empty_object(kind, value):
    codec = Codec(v1)
    codec.register("_acme/maybe", kind, kind)
    client = Connection(codec, side="client")
    client.request(value, "_acme/maybe")

    request, response = client.receive(line(id=7, method="_acme/maybe") + line(id=0, result=None))

    assert (request.params, response.result) == (value, value)
