"""What docs/official-sdk.md says, against the real Python SDK. Run this with `nox -s interop`.

The name of this file keeps plain `pytest` from collecting it, since it needs the SDK. The page includes the
files in `ported/`, so these tests run what it shows. `ACP_SCHEMA_TRAFFIC` names a folder of v1 recordings.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Literal, get_args, get_origin

import acp
import attrs
import pytest
from acp.experimental.v2 import schema as sdk_v2
from ported.samples import least, sample
from pydantic import TypeAdapter
from support import notification_class

import acp_schema
from acp_schema import UNSET, DecodeError, unknown_keys, v1, v2
from acp_schema._model import shapes
from acp_schema._model.tagging import tags_of

ROOT = Path(__file__).parents[2]
PORTED = Path(__file__).with_name("ported")
PAGE = (ROOT / "docs" / "official-sdk.md").read_text("utf-8")
TRAFFIC = Path(os.environ.get("ACP_SCHEMA_TRAFFIC", ROOT.parent / "shared" / "traffic"))
RECIPE = {}
exec(re.search(r"~~~\{.python}\n(from pydantic.*?)~~~", PAGE, re.DOTALL)[1], RECIPE)
V1, V2, from_sdk, to_sdk = (RECIPE[name] for name in ("V1", "V2", "from_sdk", "to_sdk"))
SDK = {V1: acp.schema, V2: sdk_v2}
each_version = pytest.mark.parametrize("codec", SDK, ids=["v1", "v2"])


def dumped(model):
    return model.model_dump(mode="json", by_alias=True, exclude_unset=True)


# The table of names.


def listed(codec):
    """Each name in the SDK's column for a version, with ours or "none"."""
    rows = [row.split("|")[1:-1] for row in PAGE.partition("## Class names")[2].splitlines() if "|" in row]
    return [
        (name, row[2].strip(" `")) for row in rows[2:] for name in re.findall(r"\w+", row[codec.version - 1])
    ]


def sdk_classes(codec):
    module = SDK[codec]
    return {
        name: cls
        for name, cls in vars(module).items()
        if isinstance(cls, type) and cls.__module__ == module.__name__ and re.fullmatch(r"[A-Z]\w*", name)
    }


def sdk_form(cls):
    """The keys of one of the SDK's classes, and the values of those that are constant."""
    fields = {
        field.alias or name: field.annotation for name, field in getattr(cls, "model_fields", {}).items()
    }
    constants = {key: get_args(it) for key, it in fields.items() if get_origin(it) is Literal}
    return set(fields), {key: values[0] for key, values in constants.items() if len(values) == 1}


def keys_of(cls):
    return {field.key for field in shapes.fields_of(cls)} | dict(tags_of(cls)).keys()


def our_classes(codec):
    return {name: it for name in codec.types.__all__ if attrs.has(it := getattr(codec.types, name))}


@each_version
def test_the_table_lists_once_each_class_whose_name_we_lack(codec):
    assert sorted(name for name, _ in listed(codec)) == sorted(
        sdk_classes(codec).keys() - codec.types.__all__
    )


@each_version
def test_the_classes_of_a_row_have_the_same_keys_and_tags(codec):
    for name, our_name in listed(codec):
        theirs = sdk_classes(codec)[name]
        keys, tags = sdk_form(theirs)
        if our_name == "none":
            is_plain = keys <= {"_meta"}  # Every capability without options looks like this.
            assert is_plain or keys not in map(keys_of, our_classes(codec).values()), name
        elif our_name in ("Response", "ErrorResponse"):
            assert keys <= attrs.fields_dict(getattr(acp_schema, our_name)).keys(), name
        else:
            for ours in shapes.classes_of(getattr(codec.types, our_name)):
                our_tags = dict(tags_of(ours))
                assert keys - {"cumulativeUsage"} <= keys_of(ours), name  # Only the SDK has that field.
                assert all(our_tags[key] == tags[key] for key in our_tags.keys() & tags.keys()), name
                # A base is only part of an object, and the SDK's elicitation modes lack the message.
                if not theirs.__subclasses__():
                    assert {it.key for it in shapes.fields_of(ours) if it.required} - {"message"} <= keys, (
                        name
                    )


# The recipe, over patches.


def patches():
    """Each patch field, with each class of the SDK that stands for its owner."""
    for codec in SDK:
        theirs = sdk_classes(codec)
        for our_name, ours in our_classes(codec).items():
            names = [name for name, it in [*listed(codec), (our_name, our_name)] if it == our_name]
            for field in shapes.fields_of(ours):
                # An elicitation's `request_id` is no patch. It has `UNSET` since null is an id.
                if field.default is UNSET and field.name != "request_id":
                    classes = [theirs[name] for name in names if name in theirs]
                    yield pytest.param(
                        codec, ours, classes, field, id=f"v{codec.version}-{our_name}-{field.name}"
                    )


@pytest.mark.parametrize("state", ["omitted", "null", "value"])
@pytest.mark.parametrize(("codec", "ours", "classes", "field"), list(patches()))
def test_a_patch_keeps_its_state_in_both_directions(codec, ours, classes, field, state):
    change = {"omitted": {}, "null": {field.key: None}, "value": {field.key: sample(field.shape)}}[state]
    plain = least(ours) | change
    value = codec.structure(plain, ours)
    held = getattr(value, field.name)
    assert (held is UNSET, held is None) == (state == "omitted", state == "null")
    assert classes

    for theirs in classes:
        model = theirs.model_validate(plain)
        assert from_sdk(codec, model, ours) == value
        assert codec.unstructure(from_sdk(codec, model, ours)) == codec.unstructure(value)
        assert dumped(to_sdk(codec, value, theirs)) == dumped(model)
        assert (field.key in dumped(model)) == (state != "omitted")

    if "sessionUpdate" in plain:
        params = {"sessionId": "s", "update": plain}
        our_params, their_params = notification_class(codec.types), notification_class_of_sdk(codec)
        whole, model = codec.structure(params, our_params), their_params.model_validate(params)
        assert from_sdk(codec, model, our_params) == whole
        assert dumped(to_sdk(codec, whole, their_params)) == dumped(model)


def notification_class_of_sdk(codec):
    return getattr(SDK[codec], notification_class(codec.types).__name__)


def test_exclude_none_would_turn_clearing_into_keeping():
    model = sdk_v2.SessionToolCallUpdate(tool_call_id="t", title=None)
    lossy = model.model_dump(mode="json", by_alias=True, exclude_none=True)

    assert from_sdk(V2, model, v2.ToolCallUpdate) == v2.ToolCallUpdate(tool_call_id="t", title=None)
    assert V2.structure(lossy, v2.ToolCallUpdate).title is UNSET


# The recipe, over recordings.

SDK_UNIONS = {
    "SetSessionConfigOptionRequest": acp.schema.SetSessionConfigOptionBooleanRequest
    | acp.schema.SetSessionConfigOptionSelectRequest
}


def payloads(recording):
    """The params, result or error of each message, with the name of its type. Extensions have no types."""
    methods, asked = {method.name: method for method in v1.METHODS}, {}
    senders = json.loads((TRAFFIC / "directions.json").read_bytes())[recording.name]
    for line, sender in zip(recording.read_bytes().splitlines(), senders, strict=True):
        message = json.loads(line)
        if "method" in message:
            method = asked[sender == "c", message.get("id")] = methods.get(message["method"])
            if method:
                yield method.params, message["params"]
        elif "error" in message:
            yield "Error", message["error"]
        elif method := asked[sender != "c", message["id"]]:
            yield method.result, message["result"]


def with_the_sdks_changes(name, plain):
    """The first two rows of the page's table. The other keys that the SDK drops are unknown to us too."""
    if name == "InitializeResponse" and "authMethods" in plain:
        return plain | {"authMethods": [{"type": "terminal"} | method for method in plain["authMethods"]]}
    return plain | {"usage": None} if name == "PromptResponse" else plain


@pytest.mark.skipif(not TRAFFIC.is_dir(), reason="there are no recordings")
@pytest.mark.parametrize("recording", sorted(TRAFFIC.glob("*.jsonl")), ids=lambda path: path.stem)
def test_every_recorded_message_passes_in_both_directions(recording):
    messages = list(payloads(recording))
    assert messages
    for name, plain in messages:
        ours = getattr(v1, name)
        theirs = SDK_UNIONS.get(name) or getattr(acp.schema, name)
        expected = V1.structure(with_the_sdks_changes(name, plain), ours)
        received = TypeAdapter(theirs).validate_python(plain, context=acp.WIRE_VALIDATION_CONTEXT)

        assert from_sdk(V1, received, ours) == expected
        assert from_sdk(V1, to_sdk(V1, V1.structure(plain, ours), theirs), ours) == expected


# What the page says does not pass unchanged.


def test_the_sdk_makes_a_terminal_method_of_one_without_a_type():
    ours = v1.InitializeResponse(protocol_version=1, auth_methods=[v1.AuthMethodAgent(id="a", name="A")])

    [method] = dumped(to_sdk(V1, ours, acp.schema.InitializeResponse))["authMethods"]

    assert method == {"id": "a", "name": "A", "type": "terminal"}


def test_the_sdk_drops_the_usage_that_ends_a_turn():
    usage = v1.Usage(total_tokens=3, input_tokens=1, output_tokens=2)
    answer = to_sdk(V1, v1.PromptResponse(stop_reason="end_turn", usage=usage), acp.schema.PromptResponse)
    idle = to_sdk(V2, v2.IdleStateUpdate(usage=usage), sdk_v2.IdleSessionStateUpdate)

    assert dumped(answer) == {"stopReason": "end_turn"}
    assert dumped(idle) == {"sessionUpdate": "state_update", "state": "idle"}


def test_the_sdk_respells_urls_and_times():
    link = to_sdk(V2, v2.ResourceLink(name="n", uri="https://example.com"), sdk_v2.ResourceContentBlock)
    info = to_sdk(V2, v2.SessionInfoUpdate(updated_at="2026-01-02T03:04:05+00:00"), sdk_v2.SessionInfoUpdate)

    assert from_sdk(V2, link, v2.ResourceLink).uri == "https://example.com/"
    assert from_sdk(V2, info, v2.SessionInfoUpdate).updated_at == "2026-01-02T03:04:05Z"


def test_the_sdk_leaves_out_a_default_that_was_changed_in_place():
    capabilities = acp.schema.ClientCapabilities()
    capabilities.fs.read_text_file = True

    assert not from_sdk(V1, capabilities, v1.ClientCapabilities).fs.read_text_file


@each_version
def test_a_none_that_only_the_sdk_allows_is_refused(codec):
    ours = codec.types.SetProviderRequest
    with pytest.raises(DecodeError, match="headers"):
        from_sdk(codec, SDK[codec].SetProviderRequest(**least(ours), headers=None), ours)


def test_an_update_that_only_the_sdk_has_is_refused_in_v1_and_kept_in_v2():
    plain = {"sessionUpdate": "token_usage", "usage": {"totalTokens": 3, "inputTokens": 1, "outputTokens": 2}}
    with pytest.raises(DecodeError, match="token_usage"):
        from_sdk(V1, acp.schema.SessionUpdateTokenUsage(**plain), v1.SessionUpdate)

    kept = from_sdk(V2, sdk_v2.TokenUsageUpdate(**plain), v2.SessionUpdate)

    assert isinstance(kept, v2.OtherSessionUpdate)
    assert dumped(to_sdk(V2, kept, sdk_v2.TokenUsageUpdate)) == plain


@each_version
def test_a_field_that_only_the_sdk_has_is_kept(codec):
    total = {"totalTokens": 3, "inputTokens": 1, "outputTokens": 2}
    model = SDK[codec].UsageUpdate(used=1, size=2, cumulative_usage=total)

    value = from_sdk(codec, model, codec.types.UsageUpdate)

    assert unknown_keys(value) == {"cumulativeUsage": total}
    assert to_sdk(codec, value, type(model)) == model


def test_an_empty_list_that_means_nothing_reaches_the_sdk_as_none():
    call = v1.ToolCall(tool_call_id="t", title="Look", content=[])

    assert to_sdk(V1, call, acp.schema.ToolCallStart).content is None


# The ported programs.

READING = "plan: read {0}\ntool: Read {0}\n"
ASKING = READING.format("a.txt") + "Read a.txt: Allow or Reject?\n"
EXCHANGE = [
    ("hello there", "Entry 1 has 2 words. [end_turn]\n"),
    ("read a.txt\nAllow", ASKING + "tool: completed\nEntry 2 has 3 words. [end_turn]\n"),
    ("read a.txt\nReject", ASKING + "tool: failed\n[refusal]\n"),
    ("read a.txt\nNeither", ASKING + "tool: failed\n[cancelled]\n"),
    ("count", "1 2 3 4 5 6 7 8 9 10 [cancelled]\n"),
    ("/no-such-mode", "[error -32602]\n"),
    ("/trust", ""),
    ("read a.txt", READING.format("a.txt") + "tool: completed\nEntry 4 has 3 words. [end_turn]\n"),
    ("read missing.txt", READING.format("missing.txt") + "tool: failed\n[error -32002]\n"),
    ("bye", "Entry 5 has 1 words. [end_turn]\n"),
]


@pytest.mark.parametrize("agent", ["sdk", "our"])
@pytest.mark.parametrize("client", ["sdk", "our"])
def test_either_client_prints_the_same_with_either_agent(client, agent, tmp_path):
    (tmp_path / "a.txt").write_text("one two three\n")
    command = [sys.executable, PORTED / f"{client}_client.py", sys.executable, PORTED / f"{agent}_agent.py"]
    typed = "".join(f"{lines}\n" for lines, _ in EXCHANGE)

    output = subprocess.check_output(command, input=typed, text=True, cwd=tmp_path, timeout=60)

    assert output.split(">\n") == ["", *(printed for _, printed in EXCHANGE), ""]


def test_the_page_shows_the_files_that_run_here_with_their_true_lengths():
    shown = re.findall(r'(\d+) lines\*\*\s+~~~\{.python}\n--8<-- "(.*)"', PAGE)
    programs = [PORTED / f"{who}_{role}.py" for role in ("agent", "client") for who in ("sdk", "our")]

    assert [ROOT / path for _, path in shown] == programs
    assert [int(count) for count, _ in shown] == [it.read_bytes().count(b"\n") for it in programs]
