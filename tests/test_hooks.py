"""The converter is the engine: users' hooks, and the types that are left to cattrs."""

import dataclasses
import datetime
import enum
import inspect
import json
import sys
import uuid
from pathlib import Path
from typing import Annotated, Any, NamedTuple, NewType, TypedDict

import attrs
import cattrs
import pytest
from support import (
    PROTOCOL_V2,
    chunk,
    line,
    notification_class,
    read,
    refused,
    run_python,
    update_line,
    written,
)

from acp_schema import (
    Codec,
    Connection,
    DecodeError,
    DefaultOnError,
    EncodeError,
    Notification,
    UsageError,
    unknown_keys,
    v1,
    v2,
)


@pytest.fixture
def codec(codec):
    """One of its own, since the tests change it."""
    return Codec(codec.types)


def test_nothing_decodes_without_cattrs():
    result = run_python(
        "-c", "import sys; sys.modules['cattrs'] = None; from acp_schema import Codec", text=True
    )

    assert "import of cattrs halted" in result.stderr


def shout_when_reading(codec):
    stock = codec.converter.get_structure_hook(codec.types.TextContent)
    codec.converter.register_structure_hook(
        codec.types.TextContent, lambda data, cls: stock({**data, "text": data["text"].upper()}, cls)
    )


def shout_when_writing(codec):
    stock = codec.converter.get_unstructure_hook(codec.types.TextContent)
    codec.converter.register_unstructure_hook(
        codec.types.TextContent, lambda value: stock(value) | {"text": value.text.upper()}
    )


def test_a_structure_hook_applies_through_every_interface_even_after_first_use(codec, types, client):
    text = update_line(chunk("t"))
    params = json.loads(text)["params"]

    def texts():
        values = [
            *(message.params for message in client.receive(text * 5)),
            client.receive_message(text).params,
            read(codec, params, notification_class(types)),
            codec.structure(params, notification_class(types)),
            codec.converter.structure(params, notification_class(types)),
        ]
        return {value.update.content.text for value in values}

    assert texts() == {"t"}
    shout_when_reading(codec)
    assert texts() == {"T"}


def test_an_unstructure_hook_applies_through_every_interface_even_after_first_use(codec, types, agent):
    update = types.AgentMessageChunk(types.TextContent("t"), message_id="m")
    params, say = (
        notification_class(types)(session_id="s", update=update),
        agent.text_stream("s", message_id="m"),
    )

    def all_written():
        lines = [
            agent.notify(params),
            agent.send(Notification("session/update", params)),
            agent.notify(params),
        ]
        lines += [say("t"), agent.text_stream("s", message_id="m")("t")]
        plain = [written(codec, params), codec.unstructure(params), codec.converter.unstructure(params)]
        return [it["update"] for it in plain + [json.loads(text)["params"] for text in lines]]

    assert all_written() == [chunk("t")] * 8
    shout_when_writing(codec)
    assert all_written() == [chunk("T")] * 8


def test_a_wrapped_hook_sees_those_that_are_registered_later_for_its_children(codec, types):
    stock = codec.converter.get_structure_hook(types.PromptRequest)
    codec.converter.register_structure_hook(
        types.PromptRequest, lambda data, cls: stock(data | {"sessionId": "s"}, cls)
    )
    shout_when_reading(codec)

    request = read(codec, {"prompt": [{"type": "text", "text": "t"}]}, types.PromptRequest)

    assert request == types.PromptRequest(session_id="s", prompt=[types.TextContent("T")])


@pytest.mark.parametrize("name", ["ContentBlock", "ContentChunk", "SessionUpdate", "SessionId", "str"])
def test_a_hook_may_be_for_a_union_a_base_an_alias_or_a_scalar(codec, types, client, agent, name):
    annotation, calls = getattr(types, name, str), []
    read_stock, write_stock = (
        codec.converter.get_structure_hook(annotation),
        codec.converter.get_unstructure_hook(annotation),
    )
    codec.converter.register_structure_hook(
        annotation, lambda *both: calls.append("read") or read_stock(*both)
    )
    codec.converter.register_unstructure_hook(annotation, lambda it: calls.append("write") or write_stock(it))

    for _ in range(5):
        calls.clear()
        assert json.loads(agent.send(*client.receive(update_line(chunk("t"))))) == json.loads(
            update_line(chunk("t"))
        )
        assert set(calls) == {"read", "write"}


def test_a_hook_may_be_registered_by_a_decorator_or_a_predicate(codec, types):
    read(codec, {"amount": 1, "currency": "c"}, types.Cost)

    @codec.converter.register_structure_hook_factory(lambda annotation: annotation is types.Cost)
    def free_of_charge(cls):
        return lambda data, _: cls(amount=0, currency="c")

    codec.converter.register_unstructure_hook_func(
        lambda annotation: annotation is types.Cost, lambda _: "free"
    )
    usage = read(codec, {"used": 1, "size": 2, "cost": 7}, types.UsageUpdate)

    assert (usage.cost.amount, written(codec, usage)["cost"]) == (0, "free")


def test_a_hook_that_raises_costs_one_invalid_with_the_path(codec, types, client, agent):
    codec.converter.register_structure_hook(types.TextContent, lambda data, _: data["\x1b"])
    codec.converter.register_unstructure_hook(types.TextContent, lambda value: 1 // 0)

    invalid, following = client.receive(update_line(chunk("t")) + line(method="_a"))

    assert str(invalid.error) == r"$.params.update.content: refused by its hook: '\x1b'"
    assert following == Notification("_a")
    with refused("$.params.update.content", EncodeError, "division"):
        agent.text_stream("s")("t")


def test_faults_recoveries_and_long_integers_pass_through_a_wrapping_hook(codec, types, agent):
    shout_when_reading(codec)
    block, heard = {"type": "text", "text": "t", "annotations": 1, "_meta": {"n": 2**70 + 1}}, []
    stock = codec.converter.get_structure_hook(types.ImageContent)
    codec.converter.register_structure_hook(types.ImageContent, lambda *both: stock(*both))

    request = read(codec, {"sessionId": "s", "prompt": [block]}, types.PromptRequest, heard.append)

    assert request.prompt[0].meta["n"] == 2**70 + 1
    assert [recovery.path for recovery in heard] == ["$.prompt[0].annotations"]
    with refused("$.prompt[0].data"):
        read(codec, {"sessionId": "s", "prompt": [{"type": "image"}]}, types.PromptRequest)


def test_a_hooked_variant_has_its_tag_only_where_its_union_wants_it():
    codec = Codec(v1, keep_unknown=True)
    read_stock, write_stock = (
        codec.converter.get_structure_hook(v1.ToolCallUpdate),
        codec.converter.get_unstructure_hook(v1.ToolCallUpdate),
    )
    codec.converter.register_structure_hook(v1.ToolCallUpdate, lambda *both: read_stock(*both))
    codec.converter.register_unstructure_hook(v1.ToolCallUpdate, lambda value: write_stock(value))
    plain = {"sessionUpdate": "tool_call_update", "toolCallId": "c"}

    update = read(codec, plain, v1.SessionUpdate)
    question = v1.RequestPermissionRequest(session_id="s", tool_call=update, options=[])

    assert unknown_keys(update) == {}
    assert written(codec, update, v1.SessionUpdate) == plain
    assert written(codec, question)["toolCall"] == {"toolCallId": "c"}


def test_what_a_hook_writes_must_be_json(codec, types):
    codec.converter.register_unstructure_hook(types.Cost, lambda _: {"amount": float("nan")})

    with refused("$.cost.amount", EncodeError):
        codec.encode(types.UsageUpdate(used=1, size=2, cost=types.Cost(amount=1, currency="c")))


@dataclasses.dataclass
class Span:
    first_line: int
    note: v1.TextContent | None = None


class Options(TypedDict):
    depth: int


class Level(enum.IntEnum):
    LOW = 1


@attrs.define
class Job:
    work_dir: Path
    started_at: datetime.datetime
    run_id: uuid.UUID
    spans: list[Span]
    options: Options
    tags: set[str]
    level: Level


JOB = Job(
    Path("r"),
    datetime.datetime(2000, 1, 2),
    uuid.UUID(int=1),
    [Span(3, v1.TextContent("t"))],
    {"depth": 1},
    {"a"},
    Level.LOW,
)
PLAIN_JOB = {
    "workDir": "r",
    "startedAt": "2000-01-02T00:00:00",
    "runId": "00000000-0000-0000-0000-000000000001",
    "spans": [{"first_line": 3, "note": {"text": "t"}}],
    "options": {"depth": 1},
    "tags": ["a"],
    "level": 1,
}


@pytest.fixture
def ends():
    codec = Codec(v1)
    codec.register("_acme/job", Job)
    codec.register("_acme/span", Span, Any)
    return Connection(codec, side="client"), Connection(codec, side="agent")


def test_types_that_we_do_not_know_go_to_cattrs(ends):
    client, agent = ends

    assert json.loads(client.notify(JOB))["params"] == PLAIN_JOB
    assert agent.receive(client.notify(JOB)) == [Notification("_acme/job", JOB)]
    assert agent.receive(client.request(Span(1))[1])[0].params == Span(1)


@pytest.mark.parametrize(
    ("change", "path"),
    [
        ({"workDir": 1}, "workDir"),
        ({"runId": None}, "runId"),
        ({"spans": [{"first_line": "3"}]}, "spans[0].first_line"),
        ({"spans": [{}]}, "spans[0].first_line"),
        ({"spans": [{"first_line": 3, "note": {}}]}, "spans[0].note.text"),
        ({"options": {"depth": True}}, "options.depth"),
        ({"level": 2}, "level"),
    ],
)
def test_they_are_checked_too_and_nothing_is_coerced(ends, change, path):
    [invalid] = ends[1].receive(line(method="_acme/job", params=PLAIN_JOB | change))

    assert invalid.error.path == f"$.params.{path}"


def test_a_new_type_may_have_a_hook_and_a_hook_for_str_leaves_enums_checked():
    handle, codec = NewType("Handle", str), Codec(v1)
    kind = attrs.make_class(
        "Kind", {"who": attrs.field(type=handle), "size": attrs.field(type=enum.StrEnum("Size", ["s"]))}
    )
    codec.converter.register_structure_hook(str, lambda data, _: str(data))
    codec.converter.register_structure_hook(handle, lambda data, _: f"@{data}")

    assert codec.structure({"who": "a", "size": "s"}, kind).who == "@a"
    with refused("$.size"):
        codec.structure({"who": "a", "size": "xl"}, kind)


@pytest.mark.parametrize(
    "value", [JOB, [v1.TextContent("t")], {"a": (v1.TextContent("t"),)}, Span(1), None, 1.5]
)
def test_the_codec_and_its_converter_write_alike(value):
    codec = Codec(v1)

    assert codec.converter.unstructure(value) == codec.unstructure(value) == written(codec, value)


@pytest.mark.parametrize("value", [object(), v1.TextContent(None), [v2.TextContent("t")], {1: 2}])
def test_the_codec_and_its_converter_refuse_alike(value):
    for unstructure in (Codec(v1).unstructure, Codec(v1).converter.unstructure):
        with pytest.raises(EncodeError):
            unstructure(value)


@attrs.define
class Both:
    old: v1.ContentBlock
    new: v2.ContentBlock
    shared: v1.Implementation


@pytest.mark.parametrize("order", [1, -1])
def test_one_converter_takes_a_codec_of_each_version(order):
    converter = cattrs.Converter()
    for codec in [Codec(v1), Codec(v2, features=[PROTOCOL_V2])][::order]:
        codec.configure(converter)
    block = {"type": "text", "text": "t"}
    plain = {"old": block, "new": block, "shared": {"name": "n", "version": "1"}}
    both = Both(v1.TextContent("t"), v2.TextContent("t"), v1.Implementation(name="n", version="1"))

    assert converter.structure(plain, Both) == both
    assert converter.unstructure(both) == plain
    with pytest.raises(cattrs.ClassValidationError) as caught:
        converter.structure(plain | {"new": {"type": "text"}}, Both)
    [message] = cattrs.transform_error(caught.value)
    assert "$.text: expected a string, found nothing" in message
    assert message.endswith("@ $.new")


def test_the_source_that_is_shown_is_that_of_the_hook_that_runs(codec, types):
    shown = inspect.getsource(codec.converter.get_unstructure_hook(types.Cost))
    with pytest.raises(AttributeError) as caught:
        codec.encode(object.__new__(types.Cost))

    assert shown.startswith("def unstructure_Cost(")
    assert inspect.getsource(caught.traceback[-1].frame.code.raw) == shown
    with pytest.raises(DecodeError):
        codec.converter.structure({}, types.Cost)


def test_a_chunk_that_a_hook_makes_of_another_update_is_never_read_by_the_shortcut(codec, types, client):
    codec.converter.register_structure_hook(
        types.AgentThoughtChunk,
        lambda data, _: types.AgentMessageChunk(
            types.TextContent(f"({data['content']['text']})"), message_id="m"
        ),
    )
    messages = client.receive(update_line(chunk("t", sessionUpdate="agent_thought_chunk")) * 4)

    assert [message.params.update.content.text for message in messages] == ["(t)"] * 4


def test_a_text_that_a_hook_makes_of_another_block_is_never_read_by_the_shortcut(codec, types, client):
    codec.converter.register_structure_hook(
        types.EmbeddedResource, lambda data, _: types.TextContent("{uri}: {text}".format(**data["resource"]))
    )
    block = {"type": "resource", "resource": {"uri": "u", "text": "t"}}
    messages = client.receive(update_line(chunk("", content=block)) * 4)

    assert [message.params.update.content.text for message in messages] == ["u: t"] * 4


def test_a_hook_cannot_make_the_params_of_a_later_update_a_scalar(codec, types, agent):
    kind = notification_class(types)
    codec.converter.register_unstructure_hook(kind, lambda value: 5)
    update = types.AgentMessageChunk(types.TextContent("t"), message_id="m")

    for _ in range(2):
        with refused("$.params", EncodeError):
            agent.notify(kind(session_id="s", update=update))


def test_scalars_that_a_hook_puts_among_objects_are_kept_from_orjson(codec, types, monkeypatch):
    codec.converter.register_unstructure_hook(types.ImageContent, lambda value: None)
    blocks = [types.TextContent("t"), types.ImageContent(data="", mime_type="image/png")]
    monkeypatch.delattr("acp_schema._json.writing.dumps")

    plain = written(codec, types.PromptRequest(session_id="s", prompt=blocks))

    assert plain["prompt"] == [{"type": "text", "text": "t"}, None]


@pytest.mark.parametrize("id", ["ab", -1, 2**40])
def test_a_hook_for_a_scalar_leaves_the_id_of_a_message_alone(codec, agent, id):
    for scalar in (str, int):
        codec.converter.register_structure_hook(scalar, lambda data, _: [data])
        codec.converter.register_unstructure_hook(scalar, lambda value: value * 2)

    [request] = agent.receive(line(id=id, method="_acme/ping"))

    assert agent.respond(request, {}) == line(id=id, result={})


def test_a_hook_factory_that_raises_costs_one_invalid_with_the_path(codec, types, client, agent):
    codec.converter.register_structure_hook_factory(lambda it: it is types.TextContent, lambda it: 1 / 0)
    codec.converter.register_unstructure_hook_factory(lambda it: it is types.TextContent, lambda it: 1 / 0)

    [invalid] = client.receive(update_line(chunk("t")))

    assert invalid.error.path == "$.params.update.content"
    with refused("$.params.update.content", EncodeError, "division by zero"):
        agent.text_stream("s")("t")


def holding(annotation):
    return attrs.make_class("Holder", {"item": attrs.field(type=annotation, default=None)})


Cents = Annotated[int, "cents"]


@pytest.mark.parametrize(
    ("hooked", "declared"),
    [
        (Cents, Cents),
        (Cents, Annotated[Cents, DefaultOnError] | None),
        (int | str, int | str | None),
        (int | None, int | None),
        (Annotated[bytes, "hex"], Annotated[bytes, "hex"]),
        (list[complex], list[complex]),
        (v1.TextContent | Job, v1.TextContent | Job | None),
    ],
)
def test_a_hook_applies_wherever_its_type_is_declared(hooked, declared):
    codec, holder = Codec(v1), holding(declared)
    codec.converter.register_structure_hook(hooked, lambda data, _: b"read")
    codec.converter.register_unstructure_hook(hooked, lambda value: "written")

    assert read(codec, {"item": 1}, holder) == holder(b"read")
    assert written(codec, holder(b"read")) == {"item": "written"}


def test_an_annotation_that_cannot_be_hashed_works_beside_hooks():
    codec, holder = Codec(v1), holding(list[Annotated[int, {"unit": "s"}]])
    codec.converter.register_structure_hook(int, lambda data, _: data + 1)

    assert read(codec, {"item": [1]}, holder) == holder([2])


@pytest.mark.skipif(sys.version_info < (3, 12), reason="needs the type statement")
def test_a_type_statement_may_refer_to_itself():
    names = {}
    exec("type Tree = list[Tree] | int", names)
    codec, holder = Codec(v1), holding(names["Tree"])

    assert written(codec, read(codec, {"item": [1, [2]]}, holder)) == {"item": [1, [2]]}
    with refused("$.item[1][0]"):
        read(codec, {"item": [1, ["2"]]}, holder)


@attrs.define
class Line:
    number: int


@pytest.mark.parametrize("declared", [Line | int, Line | Job, Line | Job | int])
def test_a_class_that_a_hook_writes_as_a_string_is_read_back_in_a_union(declared):
    codec, holder = Codec(v1), holding(declared)
    codec.converter.register_structure_hook(Line, lambda text, cls: cls(int(text.removeprefix("L"))))
    codec.converter.register_unstructure_hook(Line, lambda value: f"L{value.number}")

    assert written(codec, holder(Line(3))) == {"item": "L3"}
    assert read(codec, {"item": "L3"}, holder) == holder(Line(3))


class Pair(NamedTuple):
    left: str
    right: str


@dataclasses.dataclass
class Branch:
    forks: "tuple[Branch, ...]" = ()


@pytest.mark.parametrize(
    ("declared", "value", "plain"),
    [
        (frozenset[str], frozenset("a"), ["a"]),
        (tuple[int, ...], (1, 2), [1, 2]),
        (tuple[int, Path], (1, Path("p")), [1, "p"]),
        (Pair, Pair("a", "b"), ["a", "b"]),
        (Branch, Branch((Branch(),)), {"forks": [{"forks": []}]}),
        (Path | int, 5, 5),
        (uuid.UUID | list[str], ["a"], ["a"]),
    ],
)
def test_a_type_that_is_left_to_cattrs_keeps_its_value(declared, value, plain):
    codec, holder = Codec(v1), holding(declared)

    assert written(codec, holder(value)) == {"item": plain}
    assert read(codec, {"item": plain}, holder) == holder(value)


@pytest.mark.parametrize(
    ("declared", "plain", "path"),
    [
        (set[str], "ab", ""),
        (tuple[str, ...], {"a": 1}, ""),
        (tuple[str, str], ["a"], ""),
        (tuple[str, str], ["a", 1], "[1]"),
        (Pair, "ab", ""),
        (Branch, "x", ""),
        (Branch, {"forks": [[]]}, ".forks[0]"),
    ],
)
def test_only_an_array_is_a_collection_and_only_an_object_a_dataclass(declared, plain, path):
    with refused(f"$.item{path}"):
        read(Codec(v1), {"item": plain}, holding(declared))


@pytest.mark.parametrize(
    ("declared", "value"), [(Path, 5), (set[str], "ab"), (Level, "x"), (tuple[int, int], (1, 2, 3))]
)
def test_a_value_of_another_type_is_not_handed_to_cattrs(declared, value):
    with refused("$.item", EncodeError):
        Codec(v1).encode(holding(declared)(value))


def test_a_collection_of_what_has_no_json_form_is_refused_at_registration():
    with pytest.raises(UsageError, match="no JSON form"):
        Codec(v1).register("_acme/numbers", holding(set[complex]))


def test_a_hook_may_mend_the_version_in_a_handshake(codec, types, client, agent):
    for kind in (types.InitializeRequest, types.InitializeResponse):
        stock = codec.converter.get_structure_hook(kind)
        codec.converter.register_structure_hook(
            kind, lambda data, cls, stock=stock: stock(data | {"protocolVersion": codec.version}, cls)
        )
    dated = {"protocolVersion": "2024-11-05", "info": {"name": "n", "version": "1"}}

    [request] = agent.receive(line(id=0, method="initialize", params=dated))
    client.send(request)
    [response] = client.receive(line(id=0, result=dated))

    assert request.params.protocol_version == response.result.protocol_version == codec.version
